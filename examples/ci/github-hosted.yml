# Copy to .github/workflows/lab.yml. The lab runs in containers on GitHub's own runner.
# lab.yaml has the local target, and package.json has labwright.
name: lab

on: push

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    # Above --timeout, so that Labwright is the one to end the job.
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      # The programs and the nodes' images, which only the first job has to fetch and build.
      - uses: actions/cache@v4
        with:
          path: ~/.cache/labwright
          key: labwright-${{ runner.arch }}-${{ hashFiles('package-lock.json', 'lab.yaml', 'lab.lock.json') }}
          restore-keys: labwright-${{ runner.arch }}-
      # With `exec`, the signal of a cancelled job reaches Labwright, and not only the shell.
      - run: exec node_modules/.bin/labwright run --timeout 35m -- npm test
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: labwright-results
          path: labwright-results
