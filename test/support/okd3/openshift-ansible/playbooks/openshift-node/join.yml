- import_playbook: ../init/main.yml
  vars: { entry: openshift-node/join.yml }
- import_playbook: private/join.yml
