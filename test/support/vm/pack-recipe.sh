#!/bin/bash
# pack-recipe.sh FOLDER SYSTEM RECIPE: runs the recipe's text in that system, as its user would, and packs the disk.
source "$(dirname "$0")/pack-common.sh"
devices=(/dev/{null,zero,random,urandom})
touch "${devices[@]/#/$root}"
for path in "${devices[@]}"; do mount --bind "$path" "$root$path"; done
# Package scripts must not reach this machine's kernel settings, firewall or clock.
mount -t proc -o ro proc "$root/proc"
printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
for file in hosts resolv.conf; do cp "$root/etc/$file" "$out/$file" && cp "/etc/$file" "$root/etc/$file"; done

setpriv --bounding-set -net_admin,-net_raw,-sys_admin,-sys_module,-sys_time,-sys_boot \
  chroot "$root" env DEBIAN_FRONTEND=noninteractive TMPDIR=/tmp bash -euc "poweroff() { :; }; $3"

umount "$root/proc" "${devices[@]/#/$root}"
[ -L "$root/etc/resolv.conf" ] || cp "$out/resolv.conf" "$root/etc/"
rm -rf "$root"/{usr/sbin/policy-rc.d,var/lib/apt/lists/*,var/cache/apt/archives/*.deb} "${devices[@]/#/$root}"
(umask 077 && head -c 16M /dev/urandom >"$root/swap.img" && mkswap -q "$root/swap.img")
# QEMU is no VMware, so a script takes the place of the real Tools.
mask apparmor.service open-vm-tools.service vgauth.service
pack template
