- import_playbook: ../init/main.yml
  vars: { entry: openshift-node/scaleup.yml }
- name: Ensure there are new_nodes
  hosts: localhost
  connection: local
  gather_facts: false
  become: false
  tasks:
    - fail: { msg: "The inventory has no new_nodes." }
      when: not groups.new_nodes | default([])
    - fail: { msg: "This playbook does not add masters." }
      when: groups.new_masters | default([]) | length > 0
- import_playbook: ../init/prerequisites.yml
- import_playbook: private/bootstrap.yml
- import_playbook: private/join.yml
