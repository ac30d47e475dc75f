- import_playbook: ../init/main.yml
  vars: { entry: openshift-node/bootstrap.yml }
- import_playbook: private/bootstrap.yml
