- import_playbook: ../init/main.yml
  vars: { entry: adhoc/uninstall.yml }
- name: Uninstall
  hosts: nodes:masters:etcd
  gather_facts: false
  vars_files: [../init/facts.yml]
  tasks:
    - name: Remove the cluster's services, containers and files
      command: "{{ scripts }}/uninstall"
