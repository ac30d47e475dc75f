#!/bin/bash
# build-base.sh OUT.tar: the layer under the images that rke runs.
source "$(dirname "$0")/build-common.sh"

debian "$work/root" iproute2 iptables ipset conntrack socat ncat curl jq zip haproxy busybox-static \
  containernetworking-plugins etcd-server etcd-client
# rke writes files with `echo -e`, which dash would take literally, and expects etcd here.
ln -s /usr/bin/bash "$work/root/usr/local/bin/sh"
ln -s /usr/bin/{etcd,etcdctl} "$work/root/usr/local/bin/"
tar -C "$work/root" --numeric-owner -cf "$1" .
