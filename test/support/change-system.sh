#!/bin/bash
# change-system.sh SYSTEM.tar WORK: runs WORK/recipe.sh in a copy of the system, with this machine's network.
# Leaves what it wrote in WORK/changed.tar, and the paths that it deleted in WORK/deleted. Run it in mount and process
# namespaces of its own.
set -euo pipefail
export LC_ALL=C
umask 022
system=$1 work=$2 root=$2/root
borrowed=(/etc/hosts /etc/resolv.conf /dev/{null,zero,random,urandom})
paths() { find . -xdev -mindepth 1 ! -path './dev/*' ! -path './run/*' ! -path './tmp/*' "$@" -print0 | sort -z; }

mkdir "$root"
cd "$root"
tar --numeric-owner -xf "$system"
touch "${borrowed[@]/#/.}"
paths >"$work/before"
touch "$work/started"

for path in "${borrowed[@]}"; do mount --bind -o ro "$path" ".$path"; done
# Package scripts must not reach this machine's kernel settings, firewall or clock.
mount -t proc -o ro proc proc
setpriv --bounding-set -net_admin,-net_raw,-sys_admin,-sys_module,-sys_time,-sys_boot \
  chroot . sh -eu -c 'cat >/tmp/recipe.sh && sh -eu /tmp/recipe.sh </dev/null' <"$work/recipe.sh"
umount proc "${borrowed[@]/#/.}"

paths | comm -z -23 "$work/before" - >"$work/deleted"
paths -cnewer "$work/started" ! -path ./etc/hostname |
  tar --numeric-owner --xattrs --no-recursion --null --files-from - -cf "$work/changed.tar"
