import { type NodeLayout, tracesOutside } from "../../contracts/node-layout.js";
import type { Plan } from "../../contracts/plan.js";

/** A prepared node has no services of ours. Its paths are those that installers commonly choose. */
export function bareLayout({ docker }: Plan): NodeLayout {
  return {
    servicesOn: () => [],
    docker: docker ? "tunnel" : undefined,
    listServices: "true",
    listProxies: "true",
    showLog: () => "true",
    start: () => "true",
    snapshotEtcd: () => "false",
    certificates: "/etc/kubernetes/ssl",
    certificateFiles: "*.pem",
    caFile: "/etc/kubernetes/ssl/kube-ca.pem",
    etcdData: "/var/lib/etcd",
    otherInstallers: tracesOutside("/etc/kubernetes/ssl"),
  };
}
