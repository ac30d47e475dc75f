- import_playbook: ../init/main.yml
  vars: { entry: openshift-checks/pre-install.yml }
- name: Health Check
  hosts: nodes
  gather_facts: false
  any_errors_fatal: true
  vars_files: [../init/facts.yml]
  tasks:
    - name: Check that a yum update would succeed, which it seldom does on archived repositories
      fail: { msg: 'check "package_update": failed' }
      when: "'package_update' not in openshift_disable_check | default('')"
    - name: Check that the registry has the images
      command: docker pull {{ oreg_url | replace('${component}', 'pod') | replace('${version}', 'v3.11') | quote }}
      when: oreg_url is defined and 'docker_image_availability' not in openshift_disable_check | default('')
