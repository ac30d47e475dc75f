import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CHARTS } from "./repository.js";

// The CA is kept in the data folder, as Rancher's is, and the certificate is for the host of server-url.
const ENTRYPOINT = `#!/bin/sh -e
[ -e /dev/kmsg ] || { echo "ERROR: Rancher needs --privileged outside of Kubernetes"; exit 1; }
cd /var/lib/rancher
new() { openssl req -quiet -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "$@"; }
[ -e ca.crt ] || new -subj /CN=dynamiclistener-ca -keyout ca.key -out ca.crt
host=\${CATTLE_SERVER_URL#https://}
case $host in *[a-z]*) name=DNS:$host ;; *) name=IP:$host ;; esac
new -subj /CN=dynamic -CA ca.crt -CAkey ca.key -keyout /etc/tls/rancher.key -out /etc/tls/rancher.crt \\
  -addext basicConstraints=CA:FALSE -addext subjectAltName=$name
trap exit TERM
CA=$(cat ca.crt) python3 /server.py & wait`;

const BUILD = `
root=$(mktemp -d -p /var/tmp); mkdir -p $root/etc/tls $root/var/lib/rancher
printf '%s\\n' "$1" >$root/entrypoint.sh; chmod +x $root/entrypoint.sh; printf %s "$2" >$root/server.py; shift 2
programs="/usr/bin/python3 /usr/bin/sh /usr/bin/cat /usr/bin/openssl"
libraries=$(ldd $programs /usr/lib/python3*/lib-dynload/_ssl* | grep -o '/[^ ]* (' | tr -d ' (' | sort -u)
tar -chP $programs $libraries /usr/lib/python3.* /usr/lib/ssl/openssl.cnf | tar -x -C $root 2>/dev/null
ln -s usr/bin $root/bin
for version; do
  tar -C $root -c . | docker import -c 'ENTRYPOINT ["/entrypoint.sh"]' -c "ENV CATTLE_SERVER_VERSION=v$version PATH=/usr/bin" - rancher/rancher:v$version
done
rm -r $root`;

/** Gives a guest's Docker the stand-in as rancher/rancher, made from the guest's own Python. `run` takes a script. */
export function loadRancherImage(run, ...versions) {
  return run(BUILD, ENTRYPOINT, readFileSync(join(CHARTS, "rancher/server.py"), "utf8"), ...versions);
}
