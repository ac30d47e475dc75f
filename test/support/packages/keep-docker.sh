#!/bin/sh
# Copies the programs and units of Debian's Docker to where the stand-in packages look for them.
set -eu
mkdir -p /usr/lib/real-docker
dpkg -L docker.io docker-cli containerd runc | grep -E '/s?bin/.|/systemd/system/.' |
  while read -r file; do cp -L "$file" /usr/lib/real-docker/; done
