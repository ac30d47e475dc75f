#!/bin/bash
# The sidecar of rke's flannel add-on, which must keep running.
set -eu
trap exit TERM
install /usr/lib/cni/{bridge,host-local,loopback,portmap} /host/opt/cni/bin/
install /opt/flannel-cni /host/opt/cni/bin/flannel
printf '%s\n' "$CNI_NETWORK_CONFIG" >/host/etc/cni/net.d/new
mv /host/etc/cni/net.d/{new,"$CNI_CONF_NAME"}
sleep infinity &
wait
