#!/bin/bash
# install-by-hand.sh FOLDER: Debian 13 as its installer leaves a minimal system, with ifupdown and a lease's name server.
source "$(dirname "$0")/build-common.sh"
debian trixie 'ifupdown dhcpcd-base systemd-timesyncd'
printf 'source /etc/network/interfaces.d/*\nauto lo\niface lo inet loopback\n' >"$root/etc/network/interfaces"
echo 'nameserver 192.0.2.53' >"$root/etc/resolv.conf"
