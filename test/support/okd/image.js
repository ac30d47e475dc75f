import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { osRelease } from "../packages/recipes.js";
import { filesIn, smallCluster } from "../small-cluster/image.js";

export const IMAGE_NAME = "okd-coreos";

/** Debian that presents itself as CentOS Stream CoreOS. `crictl` is that program's bytes. */
export function coreosImage(crictl) {
  const release = `${osRelease("centos", "10", "CentOS Stream CoreOS 10")}NAME="CentOS Stream CoreOS"\nVARIANT_ID=coreos\n`;
  return {
    name: IMAGE_NAME,
    packages: [...smallCluster.packages, "python3", "keepalived"],
    remove: ["ufw", "docker.io", "docker-cli"],
    files: { "/usr/bin/crictl.gz": { content: gzipSync(crictl), mode: 0o755 }, "/usr/lib/os-release": release },
    script: `
      ${smallCluster.script}
      gunzip /usr/bin/crictl.gz
      useradd --create-home --shell /bin/bash --password '*' core
      echo 'core ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/core
      systemctl disable containerd keepalived
    `,
  };
}

/** Given to each guest as it is made, so that editing them costs no new image. */
export function systemFiles() {
  const files = { ...smallCluster.files, ...filesIn(join(import.meta.dirname, "guest"), "/") };
  // The router of OKD 4 has another name in the Routes that it admits.
  const path = "/usr/lib/small-cluster/follow-routes";
  const content = files[path].content.replace('routerName: "router"', 'routerName: "default"');
  return { ...files, [path]: { ...files[path], content } };
}
