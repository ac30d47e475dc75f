import { gzipSync } from "node:zlib";
import { stringify } from "yaml";
import type { MachineRequest } from "../../../contracts/target.js";

/** The account that cloud-init makes for us. The lab's own user comes later, from the baseline. */
export const LOGIN_USER = "labwright";
/** The guest sets this to its instance UUID when cloud-init is through. */
export const READY_KEY = "guestinfo.labwright.ready";

const erase = (...names: string[]): Record<string, string> =>
  Object.fromEntries(
    names.flatMap((name) => [`guestinfo.${name}`, `guestinfo.${name}.encoding`]).map((key) => [key, ""]),
  );

/** Takes off a clone whatever its template was given. */
export const NO_GUESTINFO = erase("metadata", "userdata", "vendordata");
/** The metadata stays: without it, cloud-init would take the next boot for a new machine's first. */
export const NO_USERDATA = erase("userdata");

// Later boots have no user data, so what must hold for them goes into a file. The baseline owns these from now on.
const HANDS_OFF = { manage_etc_hosts: false, preserve_hostname: true };

// A template that has been booted hands its machine ID to every clone. systemd may have a temporary one mounted.
const SET_MACHINE_ID = `
umount /etc/machine-id 2>/dev/null
echo "$1" > /etc/machine-id
if [ -f /var/lib/dbus/machine-id ]; then ln -sf /etc/machine-id /var/lib/dbus/machine-id; fi
systemctl --no-block try-restart systemd-journald
`;

const REPORT_READY = 'vmware-rpctool "$1" || vmtoolsd --cmd "$1"';

export interface Instance {
  uuid: string;
  mac: string;
}

/** What cloud-init's VMware datasource reads. */
export function guestinfo(request: MachineRequest, instance: Instance): Record<string, string> {
  const documents = { metadata: JSON.stringify(metadata(request, instance)), userdata: userdata(request, instance) };
  return Object.fromEntries(
    Object.entries(documents).flatMap(([name, text]) => [
      [`guestinfo.${name}`, gzipSync(text).toString("base64")],
      [`guestinfo.${name}.encoding`, "gzip+base64"],
    ]),
  );
}

function metadata({ node, network }: MachineRequest, { uuid, mac }: Instance): object {
  const addressing = network.dhcp
    ? { dhcp4: true, "dhcp-identifier": "mac" }
    : {
        dhcp4: false,
        addresses: [`${node.address}/${network.subnet?.split("/")[1]}`],
        // Older renderers do not know `default`, and newer ones complain of `gateway4`.
        ...(network.gateway && { routes: [{ to: "0.0.0.0/0", via: network.gateway }] }),
      };
  const nameservers = network.dns.length > 0 && { nameservers: { addresses: network.dns } };
  const eth0 = { match: { macaddress: mac }, "set-name": "eth0", ...addressing, ...nameservers };
  return {
    "instance-id": uuid,
    "local-hostname": node.name,
    network: { version: 2, ethernets: { eth0 } },
    redact: ["userdata"],
  };
}

function userdata({ node, loginKey, hostKey }: MachineRequest, { uuid }: Instance): string {
  const keyType = /ed25519|ecdsa|rsa/.exec(hostKey.publicKey)?.[0];
  const config = {
    hostname: node.name,
    preserve_hostname: false,
    prefer_fqdn_over_hostname: false,
    manage_etc_hosts: false,
    users: [
      {
        name: LOGIN_USER,
        shell: "/bin/bash",
        lock_passwd: true,
        sudo: "ALL=(ALL) NOPASSWD:ALL",
        ssh_authorized_keys: [loginKey.publicKey.trim()],
      },
    ],
    ssh_pwauth: false,
    ssh_deletekeys: true,
    ssh_keys: { [`${keyType}_private`]: hostKey.privateKey, [`${keyType}_public`]: hostKey.publicKey.trim() },
    package_update: false,
    package_upgrade: false,
    write_files: [{ path: "/etc/cloud/cloud.cfg.d/99-labwright.cfg", content: stringify(HANDS_OFF) }],
    bootcmd: [["cloud-init-per", "instance", "machine-id", "sh", "-c", SET_MACHINE_ID, "sh", uuid.replaceAll("-", "")]],
    runcmd: [["sh", "-c", REPORT_READY, "sh", `info-set ${READY_KEY} ${uuid}`]],
  };
  // cloud-init reads YAML 1.1, where a bare `no` or `1e3` is not text.
  return `#cloud-config\n${stringify(config, { version: "1.1", lineWidth: 0 })}`;
}
