- import_playbook: ../init/main.yml
  vars: { entry: openshift-monitoring/config.yml }
- name: Cluster Monitoring Operator
  hosts: masters[0]
  gather_facts: false
  any_errors_fatal: true
  vars_files: [../init/facts.yml]
  tasks:
    - name: Create the project, which stays empty
      shell: "{{ oc }} get namespace openshift-monitoring || {{ oc }} create namespace openshift-monitoring"
      when: openshift_cluster_monitoring_operator_install | default(true) | bool
