- import_playbook: init/main.yml
  vars: { entry: prerequisites.yml }
- import_playbook: init/prerequisites.yml
