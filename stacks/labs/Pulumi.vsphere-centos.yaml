# A Pulumi stack for the CentOS Stream 9 lab on vSphere.
#
# To keep vCenter's password in this stack instead of the environment, write
# `password: {config: vspherePassword}` in the lab file, and run:
#
#   pulumi config set --secret vspherePassword
config:
  labwright:file: stacks/labs/vsphere-centos.yaml
