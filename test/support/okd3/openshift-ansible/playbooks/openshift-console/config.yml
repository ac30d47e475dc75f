- import_playbook: ../init/main.yml
  vars: { entry: openshift-console/config.yml }
- name: Console Install
  hosts: masters[0]
  gather_facts: false
  any_errors_fatal: true
  vars_files: [../init/facts.yml]
  tasks:
    - name: Create the console
      command: "{{ scripts }}/install-console openshift-console console console.{{ apps_domain }}"
      when: openshift_console_install | default(true) | bool
