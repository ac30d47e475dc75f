- name: Prerequisites
  hosts: "{{ 'new_nodes' if groups.new_nodes | default([]) else 'nodes:etcd' }}"
  gather_facts: false
  any_errors_fatal: true
  vars_files: [facts.yml]
  tasks:
    - name: Refuse the default addresses, which no longer answer
      assert:
        quiet: true
        that:
          - not openshift_enable_origin_repo | default(true) | bool
          - openshift_epel_rpm_url is defined
    - name: Add the inventory's repositories
      copy:
        dest: /etc/yum.repos.d/{{ item.name }}.repo
        content: |
          [{{ item.id | default(item.name) }}]
          name={{ item.name }}
          baseurl={{ item.baseurl }}
          enabled={{ item.enabled | default(false) | bool | int }}
          gpgcheck={{ item.gpgcheck | default(true) | bool | int }}
          gpgkey={{ item.gpgkey | default('') }}
      loop: "{{ openshift_additional_repos | default([]) }}"
    - name: Set up NetworkManager, EPEL, the firewall and Docker
      shell: |
        set -e
        systemctl is-active --quiet NetworkManager || { echo 'NetworkManager is not active.' >&2; exit 1; }
        rpm --quiet -q epel-release || yum -y -q install {{ openshift_epel_rpm_url | quote }}
        {{ '' if os_firewall_use_firewalld | default(false) | bool else 'systemctl mask --now firewalld' }}
        systemctl start docker
