lab: { course: 3, cluster: { byHand: true } }
steps:
  - points: 3
    checks:
      - { gate: nodes.ready }
    hints:
      - If `rke up` fails, `labwright doctor` names the cause.
      - The solution has Labwright run `rke` for you.
    solution:
      - edit: { cluster: { byHand: false } }
