- import_playbook: ../init/main.yml
  vars: { entry: openshift-web-console/config.yml }
- name: Web Console Install
  hosts: masters[0]
  gather_facts: false
  any_errors_fatal: true
  vars_files: [../init/facts.yml]
  tasks:
    - name: Create the web console
      command: "{{ scripts }}/install-console openshift-web-console webconsole"
      when: openshift_web_console_install | default(true) | bool
