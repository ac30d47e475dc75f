#!/bin/bash
# Makes a guest into what a closed network has: signed repositories, a proxy and a registry that both want a password.
# Port 8080 serves the repositories to anyone. The named servers listen on loopback, so only the proxy reaches them.
set -euo pipefail
here=$(dirname "$0") www=/srv/www
"$here/keep-docker.sh"

export GNUPGHOME=/root/keys
mkdir -pm700 $GNUPGHOME $www && chmod 755 $www
gpg --quiet --batch --passphrase '' --quick-generate-key 'Labwright tests' rsa3072 sign never
gpg --armor --export >$www/key

index_debs() { # ARCHIVE SUITE COMPONENT...
  local suite=$2
  pushd "$1" >/dev/null && shift 2
  for component; do
    mkdir -p "dists/$suite/$component/binary-amd64" "dists/$suite/pool/$component"
    apt-ftparchive packages "dists/$suite/pool/$component" >"dists/$suite/$component/binary-amd64/Packages"
  done
  apt-ftparchive -o APT::FTPArchive::Release::Suite="$suite" -o APT::FTPArchive::Release::Components="$*" release "dists/$suite" |
    gpg --clearsign >/root/InRelease
  mv /root/InRelease "dists/$suite/"
  popd >/dev/null
}

index_rpms() {
  mkdir -p "$1"
  find "$1" -name '*.rpm' -print0 | xargs -0r rpmsign --define '_gpg_name Labwright tests' --addsign >/dev/null
  createrepo_c --quiet "$1"
}

mkdir -p $www/ubuntu/dists/noble/pool/main
(cd $www/ubuntu/dists/noble/pool/main && dpkg-repack --tag=none ufw)
for release in 22.04~jammy 24.04~noble; do
  codename=${release#*~}
  "$here/make-packages.sh" deb $release $www/docker/linux/ubuntu/dists/$codename/pool/stable
  index_debs $www/docker/linux/ubuntu $codename stable
  for suite in $codename{,-updates,-security}; do index_debs $www/ubuntu $suite main universe; done
done

for release in 7 9; do
  stable=$www/docker/linux/centos/$release/x86_64/stable
  "$here/make-packages.sh" rpm $release $stable/Packages
  mv $stable/Packages/system /root/system-$release
  index_rpms $stable
done
for base in {rocky/9,almalinux/9,centos-stream/9-stream}/BaseOS/x86_64/os; do mkdir -p $www/$base && cp /root/system-9/* $www/$base; done
mkdir -p $www/vault/7.9.2009/os/x86_64 && cp /root/system-7/* $www/vault/7.9.2009/os/x86_64
for folder in {rocky/9,almalinux/9,centos-stream/9-stream}/{BaseOS,AppStream}/x86_64/os vault/7.9.2009/{os,updates,extras}/x86_64; do
  index_rpms $www/$folder
done
for system in ubuntu centos; do cp $www/key $www/docker/linux/$system/gpg; done
gpgconf --kill all

mkdir -p /etc/tls && cd /etc/tls
request() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 3650 "$@" 2>/dev/null; }
request -subj '/CN=Labwright test CA' -keyout ca.key -out ca.crt
request -subj /CN=server -CA ca.crt -CAkey ca.key -keyout server.key -out server.crt -addext basicConstraints=CA:FALSE \
  -addext "subjectAltName=DNS:${NAMES// /,DNS:}"
chmod 644 server.key
htpasswd -bc /etc/squid/users "$USER_NAME" "$PROXY_PASSWORD"
htpasswd -Bbc /etc/docker/registry/users "$USER_NAME" "$REGISTRY_PASSWORD"

cat >/etc/nginx/sites-enabled/default <<CONF
server { listen 8080; listen 127.0.0.1:80; root $www; }
server { listen 127.0.0.1:443 ssl; ssl_certificate /etc/tls/server.crt; ssl_certificate_key /etc/tls/server.key; root $www/docker; }
CONF
echo "127.0.0.1 $NAMES" >/etc/squid/hosts
cat >/etc/squid/squid.conf <<CONF
http_port 3128
hosts_file /etc/squid/hosts
visible_hostname proxy
auth_param basic program /usr/lib/squid/basic_ncsa_auth /etc/squid/users
acl known proxy_auth REQUIRED
acl ours dstdomain -n $NAMES
http_access deny !ours
http_access allow known
http_access deny all
access_log stdio:/var/log/squid/access.log
cache deny all
pinger_enable off
shutdown_lifetime 0 seconds
CONF
cat >/etc/docker/registry/config.yml <<CONF
version: 0.1
storage: { filesystem: { rootdirectory: /var/lib/docker-registry } }
http: { addr: "127.0.0.1:5000", tls: { certificate: /etc/tls/server.crt, key: /etc/tls/server.key } }
auth: { htpasswd: { realm: registry, path: /etc/docker/registry/users } }
CONF
systemctl enable nginx squid docker-registry
