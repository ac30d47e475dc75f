name: labwright
description: A Kubernetes training lab, proven healthy
runtime:
  name: nodejs
  options: { typescript: false }
main: dist/index.js
plugins:
  providers:
    - { name: labwright, path: ./bin }
