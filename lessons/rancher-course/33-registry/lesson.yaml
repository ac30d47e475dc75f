lab: { course: 33, nodes: 1 }
steps:
  - checks:
      - run: kubectl -n private get secret registry -o jsonpath='{.data.\.dockerconfigjson}' | base64 -d | jq -e '.auths | has("localhost:30500")'
        message: The Secret must have a login for that server.
    hints:
      - The kind of Secret is `docker-registry`.
    solution: |
      kubectl create namespace private
      kubectl -n private create secret docker-registry registry --docker-server=localhost:30500 --docker-username=student --docker-password=practice
  - checks:
      - { object: serviceaccount/default, namespace: private, field: ".imagePullSecrets[*].name", contains: registry }
    hints:
      - A pod inherits `imagePullSecrets` from its service account.
    solution: 'kubectl -n private patch serviceaccount default -p ''{"imagePullSecrets": [{"name": "registry"}]}'''
