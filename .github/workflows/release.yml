# A tag such as v0.2.0 publishes the local target's images for both CPUs, and then the package, which pins them.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  images:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: node scripts/install.js
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node bin/labwright --version)"
      - name: Build the images anew, with today's Debian
        run: |
          echo '{}' >pins/images.json
          sudo "$(command -v node)" dist/scripts/release/images.js "$RUNNER_TEMP/images"
      - uses: actions/upload-artifact@v6
        with:
          name: images-${{ matrix.os }}
          path: ${{ runner.temp }}/images
          compression-level: 0
          if-no-files-found: error

  publish:
    needs: images
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    environment: npm
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
      - uses: actions/download-artifact@v6
        with:
          path: ${{ runner.temp }}/images
          merge-multiple: true
      - run: node scripts/install.js
      - name: Pin every download
        run: node dist/scripts/release/pin.js "$RUNNER_TEMP/images" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - run: npm run test:unit
      - name: Publish the images, and the pins
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See CHANGELOG.md." "$RUNNER_TEMP"/images/* pins/images.json pins/downloads.json
      - name: Publish the package
        run: |
          npm pkg set repository.type=git repository.url="git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          npm publish --provenance --access public
