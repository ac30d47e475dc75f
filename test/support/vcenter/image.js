import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ubuntu } from "../packages/recipes.js";

const file = (name) => readFileSync(join(import.meta.dirname, "guest", name), "utf8");

/** The template has been booted, so every clone starts with this. */
export const TEMPLATE_MACHINE_ID = "0123456789abcdef0123456789abcdef";

/**
 * A template's disk: the guest that presents itself as Ubuntu, with real cloud-init, netplan and systemd-networkd.
 * It has the package of a class's cache already, since it has no repository.
 */
export const TEMPLATE_IMAGE = {
  name: "vsphere-template",
  packages: [...ubuntu.packages, "cloud-init", "netplan.io", "sudo", "docker-registry"],
  files: {
    ...ubuntu.files,
    "/usr/bin/vmware-rpctool": { content: file("vmware-rpctool"), mode: 0o755 },
    "/usr/lib/vmware-stand-in/sitecustomize.py": file("sitecustomize.py"),
    "/etc/cloud/cloud.cfg.d/95-test-guest.cfg": file("cloud.cfg"),
    "/etc/systemd/system/virtual-adapter.service": file("virtual-adapter.service"),
    "/etc/systemd/system/systemd-networkd.service.d/container.conf": file("networkd.conf"),
    "/etc/systemd/system/cloud-init-main.service.d/firmware.conf":
      "[Service]\nEnvironment=PYTHONPATH=/usr/lib/vmware-stand-in\n",
  },
  script: `
    ${ubuntu.script}
    systemctl unmask systemd-networkd.service systemd-networkd.socket
    systemctl enable virtual-adapter.service systemd-networkd.service
    systemctl disable docker-registry
    echo ${TEMPLATE_MACHINE_ID} >/etc/machine-id
  `,
};
