- name: Node Join
  hosts: "{{ 'new_nodes' if groups.new_nodes | default([]) else 'nodes' }}"
  gather_facts: false
  any_errors_fatal: true
  vars_files: [../../init/facts.yml]
  tasks:
    - name: Start the node
      command: "{{ scripts }}/join-node"
      args: { stdin: "{{ lookup('pipe', credentials.format('node')) }}" }
    - name: Label the node, and wait for it to be ready
      delegate_to: "{{ first_master }}"
      shell: >-
        {{ scripts }}/label-node {{ inventory_hostname }} {{ node_labels | map('quote') | join(' ') }} &&
        {{ oc }} wait --for=condition=Ready --timeout=180s node/{{ inventory_hostname }}
