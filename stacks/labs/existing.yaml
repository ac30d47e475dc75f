# Machines that you already have, reached over SSH.
name: metal
target:
  kind: existing
  # Root, or an account with passwordless sudo.
  user: ubuntu
  # Leave this out to use ssh-agent.
  keyFile: ~/.ssh/id_ed25519
# The system that the machines run.
os: ubuntu-24.04
nodes:
  - address: 192.0.2.11
  - address: 192.0.2.12
  - address: 192.0.2.13
cluster:
  kind: rke
  version: "1.30"
docker: "26.1"
