- name: Node Bootstrap Preparation
  hosts: "{{ 'new_nodes' if groups.new_nodes | default([]) else 'nodes' }}"
  gather_facts: false
  any_errors_fatal: true
  vars_files: [../../init/facts.yml]
  tasks:
    - name: Install the node's packages and service
      shell: "{{ configure }} && {{ scripts }}/prepare-node"
