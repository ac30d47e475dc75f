- import_playbook: ../init/main.yml
  vars: { entry: openshift-hosted/config.yml }
- name: Hosted Install
  hosts: masters[0]
  gather_facts: false
  any_errors_fatal: true
  vars_files: [../init/facts.yml]
  tasks:
    - name: Create the router
      command: "{{ scripts }}/install-router"
      when: openshift_hosted_manage_router | default(true) | bool
