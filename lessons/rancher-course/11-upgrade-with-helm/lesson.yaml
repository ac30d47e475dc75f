lab: { course: 11 }
needs:
  - rancher
steps:
  - checks:
      - run: "grep ^hostname: /root/values.yaml"
        message: The file must hold the values.
    hints:
      - See `helm get --help`. The namespace is cattle-system.
    solution: helm -n cattle-system get values rancher -o yaml >/root/values.yaml
  - points: 2
    checks:
      - {
          object: deployment/rancher,
          namespace: cattle-system,
          field: ".spec.template.spec.containers[0].image",
          contains: v2.11,
        }
    hints:
      - If you run Helm yourself, also change `rancher.version` in the lab file, or the next `up` goes back.
    solution:
      - edit: { rancher: { version: "2.11" } }
