lab: { course: 35, nodes: 1 }
steps:
  - checks:
      - { object: endpoints/web, namespace: public, field: ".subsets[0].ports[0].port", equals: 8080 }
    hints:
      - "`kubectl expose` takes `--port` and `--target-port`."
    solution: kubectl -n public expose deployment web --port=80 --target-port=8080
  - points: 2
    checks:
      - { url: "http://{{ADDRESS}}/", host: shop.test, contains: web- }
    hints:
      - "`kubectl create ingress` takes a `--rule=HOST/PATH=SERVICE:PORT`."
      - The path `/*` means everything.
    solution: kubectl -n public create ingress web --rule='shop.test/*=web:80'
