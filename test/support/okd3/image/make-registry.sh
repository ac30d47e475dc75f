#!/bin/bash
# make-registry.sh ADDRESS: a registry on port 5000, with TLS, that holds busybox under the names of OKD's images.
set -euo pipefail
store=/var/lib/docker-registry/docker/registry/v2

mkdir -p /etc/tls && cd /etc/tls
request() { openssl req -quiet -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 3650 "$@"; }
request -subj '/CN=Labwright test CA' -keyout ca.key -out ca.crt
request -subj /CN=registry -CA ca.crt -CAkey ca.key -keyout server.key -out server.crt \
  -addext basicConstraints=CA:FALSE -addext "subjectAltName=IP:$1"
chmod 644 server.key
cat >/etc/docker/registry/config.yml <<CONF
version: 0.1
storage: { filesystem: { rootdirectory: /var/lib/docker-registry } }
http: { addr: ":5000", tls: { certificate: /etc/tls/server.crt, key: /etc/tls/server.key } }
CONF

# Nothing may listen while an image is built, so this writes the registry's files instead of pushing.
digest() { sha256sum "$1" | cut -d' ' -f1; }
describe() { echo "{\"mediaType\": \"application/vnd.docker.$2\", \"size\": $(stat -c %s "$1"), \"digest\": \"sha256:$(digest "$1")\"}"; }
link() { mkdir -p "$2" && printf %s "sha256:$(digest "$1")" >"$2/link"; }

cd "$(mktemp -d)"
install -D /usr/bin/busybox bin/busybox
for applet in sh true sleep echo cat httpd wget nslookup; do ln -s busybox bin/$applet; done
tar -cf layer.tar bin && gzip <layer.tar >layer
jq -n --arg id "sha256:$(digest layer.tar)" '{architecture: "amd64", os: "linux",
  config: {Env: ["PATH=/bin"], Cmd: ["sh"]}, rootfs: {type: "layers", diff_ids: [$id]}}' >config
jq -n --argjson config "$(describe config container.image.v1+json)" --argjson layer "$(describe layer image.rootfs.diff.tar.gzip)" \
  '{schemaVersion: 2, mediaType: "application/vnd.docker.distribution.manifest.v2+json", $config, layers: [$layer]}' >manifest
for blob in layer config manifest; do
  id=$(digest $blob) && install -Dm644 $blob "$store/blobs/sha256/${id:0:2}/$id/data"
done
for image in openshift/origin-{pod,node,control-plane,deployer,haproxy-router,docker-registry,web-console,console}:v3.11 \
  coreos/etcd:v3.2.32; do
  folder=$store/repositories/${image%:*}
  for blob in layer config; do link $blob "$folder/_layers/sha256/$(digest $blob)"; done
  link manifest "$folder/_manifests/revisions/sha256/$(digest manifest)"
  link manifest "$folder/_manifests/tags/${image#*:}/current"
done
chown -R docker-registry: /var/lib/docker-registry
systemctl enable docker-registry
