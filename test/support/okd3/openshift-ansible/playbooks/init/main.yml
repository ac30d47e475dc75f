# Every playbook starts here, with its name in `entry`. No task needs a connection.
- name: Initialization
  hosts: OSEv3
  gather_facts: false
  any_errors_fatal: true
  vars_files: [facts.yml]
  tasks:
    - name: Add to the journal
      run_once: true
      set_fact:
        fault: "{{ lookup('pipe', 'cd ' ~ controls ~ '; echo ' ~ entry ~ ' >>journal; cat fail-at').split() }}"
    - name: Fail where the test asks for it
      fail: { msg: "{{ entry }} was told to fail." }
      when: fault[:1] == [entry] and inventory_hostname == fault[1] | default(ansible_play_hosts_all[0])
    - name: Check the inventory
      assert:
        quiet: true
        that:
          - openshift_deployment_type == 'origin'
          - groups.masters | length > 0
          - groups.masters | length == 1 or openshift_master_cluster_hostname is defined
          - group_names | intersect(['nodes', 'new_nodes']) == [] or node_labels is defined
      when: entry != 'adhoc/uninstall.yml'
