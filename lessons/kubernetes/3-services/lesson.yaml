lab: { nodes: 1 }
steps:
  - checks:
      - run: kubectl -n third exec deployment/web -- wget -qO- -T 3 http://web
        message: A pod must get an answer from http://web.
    hints:
      - "`kubectl expose` makes a Service for a Deployment."
      - "`--port` is the Service's port, and `--target-port` the pod's."
    solution: kubectl -n third expose deployment web --port=80 --target-port=8080
  - checks:
      - { url: "http://{{ADDRESS}}:30081/", contains: web- }
    hints:
      - "Edit the Service: `type` is in its `spec`, and `nodePort` in its port."
    solution: 'kubectl -n third patch service web -p ''{"spec": {"type": "NodePort", "ports": [{"port": 80, "nodePort": 30081}]}}'''
  - points: 2
    checks:
      - { url: "http://{{ADDRESS}}/", host: web.test, contains: web- }
    hints:
      - "`kubectl create ingress` takes a `--rule=HOST/PATH=SERVICE:PORT`."
      - The path `/*` means everything.
    solution: kubectl -n third create ingress web --rule='web.test/*=web:80'
