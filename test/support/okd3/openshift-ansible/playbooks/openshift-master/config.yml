- import_playbook: ../init/main.yml
  vars: { entry: openshift-master/config.yml }
- name: Master Install
  hosts: masters
  gather_facts: false
  any_errors_fatal: true
  vars_files: [../init/facts.yml]
  tasks:
    - name: Start and enable self-hosting node
      shell: "{{ configure }} && {{ scripts }}/install-master"
      args:
        stdin: |-
          {{ lookup('pipe', credentials.format('master') ~ ' ' ~ api_names) }}
          {{ lookup('pipe', credentials.format('node')) }}
    - name: Create the htpasswd file if needed
      copy:
        dest: /etc/origin/master/htpasswd
        mode: "0600"
        force: "{{ managed }}"
        content: "{% for user, hash in users.items() %}{{ user }}:{{ hash }}\n{% endfor %}"
      vars:
        managed: "{{ openshift_master_manage_htpasswd | default(true) | bool }}"
        users: "{{ openshift_master_htpasswd_users | default({}) if managed else {} }}"
      when: "'HTPasswdPasswordIdentityProvider' in openshift_master_identity_providers | default([]) | map(attribute='kind') | list"
    - name: Wait for all control plane pods to come up and become ready
      command: "{{ scripts }}/wait-for-control-plane"
    - name: Apply the config
      run_once: true
      shell: >-
        {{ oc }} apply -f /usr/lib/small-cluster/cluster.yaml -f {{ scripts }}/sync.yaml &&
        { {{ scripts }}/sync-is-available {{ 0 if (controls ~ '/idle-controllers') is exists else 30 }} || true; }
    - name: Wait for the sync daemonset to become ready and available
      run_once: true
      command: "{{ scripts }}/sync-is-available"
      register: sync
      until: sync.rc == 0
      retries: 80
      delay: 10
    - name: Label the masters
      command: "{{ scripts }}/label-node {{ inventory_hostname }} {{ node_labels | map('quote') | join(' ') }}"
