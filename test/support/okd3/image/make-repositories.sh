#!/bin/bash
# make-repositories.sh ANSIBLE_PREFIX: CentOS's archive, origin311, EPEL and Ansible's package, served on port 80.
set -euo pipefail
rpm=$(dirname "$0")/make-rpm.sh www=/srv/www
origin=$www/origin311 epel=$www/epel/7/x86_64
mkdir -p $www/centos/7.9.2009/{os,updates,extras}/x86_64 $origin $epel $www/ansible

export GNUPGHOME=$(mktemp -d)
gpg --quiet --batch --passphrase '' --quick-generate-key 'Labwright tests' rsa2048 sign never
gpg --armor --export >/srv/signing-key

tree=$(mktemp -d) && mkdir -p "$tree/usr/bin"
ln -s "$1"/bin/ansible{,-playbook,-inventory} "$tree/usr/bin/"
$rpm $www/ansible ansible 2.9.13 1.el7.ans "$tree" 'BuildArch: noarch'

# Like the real one, it names a list of mirrors and has its base URL commented out.
tree=$(mktemp -d)
install -Dm644 /srv/signing-key "$tree/etc/pki/rpm-gpg/RPM-GPG-KEY-EPEL-7"
mkdir "$tree/etc/yum.repos.d" && cat >"$tree/etc/yum.repos.d/epel.repo" <<'REPO'
[epel]
name=EPEL 7
#baseurl=http://epel.invalid/7/$basearch
metalink=http://epel.invalid/metalink
enabled=1
gpgcheck=1
gpgkey=file:///etc/pki/rpm-gpg/RPM-GPG-KEY-EPEL-7
REPO
$rpm $epel epel-release 7 14 "$tree" 'BuildArch: noarch'

for name in origin-{node,clients}; do $rpm $origin $name 3.11.0 1.el7; done
rpmsign --define '_gpg_name Labwright tests' --addsign {$origin,$epel}/*.rpm >/dev/null
gpgconf --kill all

for folder in $www/centos/*/*/x86_64 $origin $epel; do createrepo_c --quiet "$folder"; done
echo "server { listen 80; root $www; autoindex on; }" >/etc/nginx/sites-enabled/default
systemctl enable nginx
systemctl disable docker.service docker.socket containerd
