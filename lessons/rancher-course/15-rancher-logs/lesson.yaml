lab: { course: 15 }
needs:
  - rancher
steps:
  - checks:
      - run: docker exec rancher loglevel
        node: "1"
        contains: debug
        message: The level must be debug.
    hints:
      - The container has a program called `loglevel`.
    solution:
      - node: "1"
        run: docker exec rancher loglevel --set debug
  - checks:
      - run: grep -m1 -i connect /root/agent.log
        message: The file must hold the agent's log.
    hints:
      - Look in the namespace cattle-system.
    solution: kubectl -n cattle-system logs deployment/cattle-cluster-agent >/root/agent.log
