- import_playbook: ../init/main.yml
  vars: { entry: openshift-service-catalog/config.yml }
- name: Service Catalog Install
  hosts: masters[0]
  gather_facts: false
  any_errors_fatal: true
  vars_files: [../init/facts.yml]
  tasks:
    - name: Create the project, which stays empty
      shell: "{{ oc }} get namespace kube-service-catalog || {{ oc }} create namespace kube-service-catalog"
      when: openshift_enable_service_catalog | default(true) | bool
