import type { Step } from "../../contracts/step.js";
import { ownFile } from "../blocks.js";
import { declaredStep, unitScript, serviceConditions } from "../declared-step.js";
import { VMXNET3_CARDS, type Subject } from "../subject.js";

const CNI_DEVICES = ["cali*", "flannel*", "cni*", "tunl*", "vxlan.calico", "vxlan-v6.calico"];
const OFFLOADS = ["tx-checksum-ip-generic", "tx-udp_tnl-segmentation", "tx-udp_tnl-csum-segmentation"];
const IFCFG = "/etc/sysconfig/network-scripts/ifcfg-";
const OFFLOAD_UNIT = "labwright-vmxnet3";
const OFFLOAD_SCRIPT = "/etc/labwright/vmxnet3.sh";

export function networkManagerStep({ plan, facts }: Subject): Step | undefined {
  if (!facts.networkManager && !plan.hostNeeds?.includes("network-manager")) return undefined;
  const devices = CNI_DEVICES.map((name) => `interface-name:${name}`).join(";");
  return declaredStep({
    id: "network-manager",
    purpose: "keep NetworkManager away from the cluster's devices",
    files: [
      {
        // `+=` keeps the devices that other files name.
        path: "/etc/NetworkManager/conf.d/zz-labwright.conf",
        content: ownFile(["[keyfile]", `unmanaged-devices+=${devices}`]),
      },
    ],
    reload: "if systemctl is-active --quiet NetworkManager; then systemctl reload NetworkManager; fi",
    // It adds routing rules that take precedence over the pod routes.
    conditions: ["nm-cloud-setup.timer", "nm-cloud-setup.service"].map((unit) => ({
      test: `[ "$(systemctl is-enabled ${unit})" != enabled ]`,
      drift: `${unit} is enabled`,
      repair: `systemctl disable --now ${unit}`,
    })),
  });
}

/** OKD 3.11 sets up each node's DNS from a script that NetworkManager runs for the NIC with the default route. */
export function managedNicStep({ plan }: Subject): Step | undefined {
  if (!plan.hostNeeds?.includes("network-manager")) return undefined;
  const nic = `nic=$(ip -4 route show default | sed -n '1s/.* dev \\([^ ]*\\).*/\\1/p')`;
  const connected = `LC_ALL=C nmcli -t -f GENERAL.STATE device show "$nic" | grep -q :100`;
  // cloud-init and VMware's guest customization can write these.
  const handOver = `sed -i -E 's/^(NM_CONTROLLED|PEERDNS)=.*/\\1=yes/' "$file"`;
  return declaredStep({
    id: "managed-nic",
    purpose: "hand the NIC to NetworkManager",
    fix: "Give the node one default route, on a NIC that `nmcli device` shows as connected, then run `labwright up` again.",
    conditions: [
      ...serviceConditions("NetworkManager"),
      {
        test: `${nic}; ${connected} && ! grep -Eqsi '^(NM_CONTROLLED|PEERDNS)=.?no' "${IFCFG}$nic"`,
        drift: "NetworkManager does not manage the NIC with the default route",
        repair: [
          `${nic}; file="${IFCFG}$nic"`,
          `if [ -e "$file" ]; then ${handOver}; nmcli connection reload; fi`,
          `${connected} || { nmcli device set "$nic" managed yes; nmcli device connect "$nic"; }`,
        ].join("\n"),
      },
    ],
  });
}

/** vmxnet3 miscomputes the checksums of VXLAN packets: pods on different nodes can ping each other, and nothing more. */
export function offloadStep({ facts }: Subject): Step | undefined {
  if (!facts.vmxnet3) return undefined;
  const stillOn = `ethtool -k "$card" | grep -E '^\\s*(${OFFLOADS.join("|")}): on' | grep -v fixed | cut -d: -f1`;
  const eachOffload = (command: string): string =>
    `for card in $(${VMXNET3_CARDS}); do for offload in $(${stillOn}); do ${command}; done; done`;
  const unit = [
    ...["[Unit]", "Description=Turn off the vmxnet3 offloads that break VXLAN"],
    ...["Wants=network-online.target", "After=network-online.target", "Before=docker.service"],
    ...["[Service]", "Type=oneshot", "RemainAfterExit=yes", `ExecStart=/bin/sh -e ${OFFLOAD_SCRIPT}`],
    ...["[Install]", "WantedBy=multi-user.target"],
  ];
  // network-online.target does not wait for a card that udev has yet to find.
  const rule = `ACTION=="add", SUBSYSTEM=="net", DRIVERS=="vmxnet3", RUN+="/bin/systemctl --no-block restart ${OFFLOAD_UNIT}"`;
  return declaredStep({
    id: "offload",
    purpose: "turn off vmxnet3's checksum offload",
    files: [
      { path: OFFLOAD_SCRIPT, content: ownFile([eachOffload('ethtool -K "$card" "$offload" off')]) },
      { path: `/etc/systemd/system/${OFFLOAD_UNIT}.service`, content: ownFile(unit) },
      { path: `/etc/udev/rules.d/90-${OFFLOAD_UNIT}.rules`, content: ownFile([rule]) },
    ],
    reload: "systemctl daemon-reload",
    conditions: [
      ...serviceConditions(OFFLOAD_UNIT),
      {
        test: `(${eachOffload("exit 1")})`,
        drift: "vmxnet3 offloads checksums",
        repair: unitScript("restart", OFFLOAD_UNIT),
      },
    ],
  });
}
