- import_playbook: ../init/main.yml
  vars: { entry: openshift-master/additional_config.yml }
- name: Master Additional Install
  hosts: masters
  gather_facts: false
  any_errors_fatal: true
  vars_files: [../init/facts.yml]
  tasks:
    - name: Start the SDN
      command: "{{ scripts }}/start-sdn"
