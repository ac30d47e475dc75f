#!/bin/bash
# build-debian.sh OUT.tar: the packages of the guests, the gateway and the private engine.
source "$(dirname "$0")/build-common.sh"
root=$work/root

debian "$root" systemd systemd-sysv dbus openssh-server sudo ca-certificates curl jq less nano vim-tiny bash-completion procps kmod \
  iproute2 iputils-ping iptables nftables conntrack ufw docker.io docker-cli tini haproxy dnsmasq-base

# These would change the kernel, which is the workstation's, or belong to the gateway alone.
for unit in systemd-{udevd,udev-trigger,binfmt,timesyncd,sysctl,modules-load,remount-fs,pstore,random-seed}.service \
  systemd-udevd-{kernel,control}.socket proc-sys-fs-binfmt_misc.automount sys-kernel-{config,debug,tracing}.mount \
  getty.target console-getty.service {apt-daily,apt-daily-upgrade,fstrim}.timer haproxy.service; do
  ln -sf /dev/null "$root/etc/systemd/system/$unit"
done

chroot "$root" useradd --system --password '*' --shell /usr/sbin/nologin jump
: >"$root/etc/machine-id"
rm -f "$root"/etc/ssh/ssh_host_* "$root/var/lib/dbus/machine-id"
mkdir -p "$root"/var/lib/{docker,containerd,kubelet} "$root/usr/lib/modules"
tar -C "$root" --numeric-owner -cf "$1" .
