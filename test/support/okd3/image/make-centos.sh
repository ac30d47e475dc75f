#!/bin/bash
# make-centos.sh ANSIBLE_PREFIX: gives Debian what CentOS 7 has under the names that CentOS 7 uses.
set -euo pipefail
here=$(dirname "$0") prefix=$1
rm -rf /etc/apt/sources.list /etc/apt/sources.list.d/*
echo 'CentOS Linux release 7.9.2009 (Core)' | tee /etc/centos-release >/etc/redhat-release

# Ansible's programs stay off the PATH until its package is installed.
mkdir -p "$prefix" && tar -C "$prefix" -xf "$here/ansible.tar.gz" && rm "$here/ansible.tar.gz"
ln -s "$prefix/bin/python" /usr/bin/python

# Of the same length, so that the real daemon and CLI report it.
LC_ALL=C sed -i 's/26\.1\.5+dfsg1/1.13.1+dfsg1/g' /usr/sbin/dockerd /usr/bin/docker
dockerd --version | grep -qF 1.13.1

mkdir -p /etc/rpm /etc/yum.repos.d /etc/dnf /etc/pki/rpm-gpg /opt/cni/bin
echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros.dbpath
# This plug-in cannot work while an image is built.
rm /usr/lib/rpm/macros.d/macros.transaction_unshare
printf '[main]\ngpgcheck=1\nskip_if_unavailable=0\n' >/etc/yum.conf
ln -sf /etc/yum.conf /etc/dnf/dnf.conf
ln -sf dnf /usr/bin/yum

rpms=$(mktemp -d)
"$here/make-rpm.sh" "$rpms" centos-release 7 9.2009.el7 '' 'Provides: /bin/sh, system-release, system-release(releasever) = 7'
"$here/make-rpm.sh" "$rpms" docker 1.13.1 210.el7 '' 'Epoch: 2'
for name in sudo firewalld NetworkManager curl tar pyOpenSSL python-{lxml,cryptography,passlib,six,setuptools} \
  python2-crypto httpd-tools patch; do
  "$here/make-rpm.sh" "$rpms" $name 1.0 1.el7
done
rpm --install "$rpms"/*.rpm

# Otherwise it would ask for DHCP on every container's veth.
printf '[main]\nplugins=keyfile\nno-auto-default=*\nhostname-mode=none\n' >/etc/NetworkManager/NetworkManager.conf
systemctl enable firewalld NetworkManager
systemctl disable NetworkManager-wait-online
