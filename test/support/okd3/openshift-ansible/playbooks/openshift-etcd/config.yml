- import_playbook: ../init/main.yml
  vars: { entry: openshift-etcd/config.yml }
- name: etcd Install
  hosts: etcd
  gather_facts: false
  any_errors_fatal: true
  vars_files: [../init/facts.yml]
  tasks:
    - name: Configure etcd
      shell: "{{ configure }} && {{ scripts }}/install-etcd {{ 'static-pod' if 'masters' in group_names else 'service' }}"
      args: { stdin: "{{ lookup('pipe', credentials.format('etcd')) }}" }
