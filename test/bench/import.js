// `labwright import` on files of 500 and 5,000 hosts.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { range } from "es-toolkit";
import { stringify } from "yaml";
import { loadImporters, importLab } from "../../dist/engine/import/index.js";
import { formatTable } from "../../dist/engine/report/format.js";
import { makeLab } from "../support/lab.js";
import { medianSecondsOf } from "./measure.js";

const importers = await loadImporters();
const SIZES = [500, 5000];
const hostsOf = (count) =>
  range(count).map((index) => [`n${index}`, `198.18.${Math.floor(index / 250)}.${(index % 250) + 1}`]);

const FILES = {
  "cluster.yml": (hosts) =>
    stringify({
      nodes: hosts.map(([name, address], index) => ({
        ...{ address, hostname_override: name, user: "ubuntu" },
        role: index < 3 ? ["etcd", "controlplane"] : ["worker"],
      })),
    }),
  "hosts.ini": (hosts) =>
    [
      "[OSEv3:children]\nmasters\netcd\nnodes",
      // The default range for pods holds 512 nodes.
      "[OSEv3:vars]\nansible_user=root\nosm_cluster_network_cidr=10.128.0.0/9",
      "[masters]\nn0\n[etcd]\nn0\n[nodes]",
      ...hosts.map(([name, address], index) => {
        const group = ["master", "infra"][index] ?? "compute";
        return `${name} ansible_host=${address} openshift_node_group_name=node-config-${group}`;
      }),
    ].join("\n"),
};

export default async function measureImport() {
  const lab = await makeLab();
  const rows = [];
  try {
    for (const [name, render] of Object.entries(FILES)) {
      const file = join(lab.folder, name);
      const [whole, inner] = [[], []];
      for (const count of SIZES) {
        writeFileSync(file, render(hostsOf(count)));
        const { lab: imported, gaps } = importLab({ file }, importers);
        if (imported.nodes.length !== count || gaps.length > 0)
          throw new Error(`${name} was not imported whole. ${gaps}`);
        whole.push(await medianSecondsOf(() => lab.labwright(["import", name], { reject: true })));
        inner.push(await medianSecondsOf(() => importLab({ file }, importers)));
      }
      const cells = ([few, many]) => [`${few.toFixed(2)} s`, `${many.toFixed(2)} s`, (many / few).toFixed(1)];
      rows.push([`${name}, the command`, ...cells(whole)], [`${name}, without start-up`, ...cells(inner)]);
    }
  } finally {
    lab.remove();
  }
  console.log(formatTable([["IMPORT", "500 HOSTS", "5,000 HOSTS", "RATIO (GOAL: AT MOST 12)"], ...rows]));
}
