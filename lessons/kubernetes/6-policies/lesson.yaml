lab: { nodes: 1, services: true }
steps:
  - points: 2
    checks:
      - run: |
          kubectl -n sixth exec stranger -- true || exit
          ! kubectl -n sixth exec stranger -- wget -qO- -T 2 http://web
        message: The stranger must get no answer.
    hints:
      - A policy selects the pods that it guards with `podSelector`.
      - "With `policyTypes: [Ingress]` and no rule, it allows nothing."
    solution: |
      kubectl -n sixth apply -f - <<END
      apiVersion: networking.k8s.io/v1
      kind: NetworkPolicy
      metadata: {name: closed}
      spec:
        podSelector: {matchLabels: {app: web}}
        policyTypes: [Ingress]
      END
  - points: 2
    checks:
      - run: |
          kubectl -n sixth exec friend -- wget -qO- -T 2 http://web || exit
          kubectl -n sixth exec stranger -- true || exit
          ! kubectl -n sixth exec stranger -- wget -qO- -T 2 http://web
        message: The friend must get an answer, and the stranger none.
    hints:
      - See `kubectl explain networkpolicy.spec.ingress.from`.
    solution: |
      kubectl -n sixth apply -f - <<END
      apiVersion: networking.k8s.io/v1
      kind: NetworkPolicy
      metadata: {name: friends}
      spec:
        podSelector: {matchLabels: {app: web}}
        ingress: [{from: [{podSelector: {matchLabels: {run: friend}}}]}]
      END
