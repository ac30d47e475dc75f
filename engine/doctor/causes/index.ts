import type { Cause } from "../cause.js";
import * as certificates from "./certificates.js";
import * as clocks from "./clocks.js";
import * as dnsIngress from "./dns-ingress.js";
import * as docker from "./docker.js";
import * as etcd from "./etcd.js";
import * as identity from "./identity.js";
import * as kernel from "./kernel.js";
import * as kubernetes from "./kubernetes.js";
import * as names from "./names.js";
import * as nodes from "./nodes.js";
import * as overlay from "./overlay.js";
import * as ports from "./ports.js";
import { noProxy } from "./proxy.js";
import { rangeOverlap } from "./ranges.js";
import { registryCauses } from "./registry.js";
import * as resources from "./resources.js";
import * as services from "./services.js";
import * as slowness from "./slowness.js";
import { staticPodStuck } from "./static-pods.js";
import { tracedCauses } from "./traced.js";

export const unknown: Cause = {
  id: "unknown",
  area: "nodes",
  title: "The cause is not known",
  explanation:
    "A gate fails and no cause explains it, or part of the evidence could not be gathered. What was seen, and what was not, is listed. This is never a pass.",
  hint: "The doctor does not know either. Start from the gate that fails.",
};

/** Deepest first: a cause can only explain those after it. */
export const CAUSES: Cause[] = [
  ...[nodes.unreachable, nodes.stillStarting, slowness.workstationStarved, slowness.nodeStarved, slowness.nodeSlow],
  ...[identity.foreignAddress, identity.duplicateMachine, identity.duplicateHostname, identity.dynamicAddress],
  ...[clocks.skew, clocks.workstation],
  ...[resources.missingFlags, resources.tooSmall, resources.readOnlyDisk, resources.fullDisk, resources.slowDisk],
  ...[kernel.cgroups, kernel.swap, kernel.forwardingOff, kernel.bridgeFilterOff],
  ...[docker.down, docker.snap, docker.version, docker.socket, docker.forwarding],
  ...[certificates.staleCa, certificates.notYetValid, certificates.expired, certificates.missingName],
  ...[certificates.leftovers, names.wrongAddress, names.dnsLoop, noProxy, rangeOverlap],
  ...[identity.wrongNic, ports.sourceNat, ports.portInUse, ports.portBlocked, ports.overlayBlocked, ports.narrowPath],
  ...[...registryCauses, staticPodStuck, ...services.stoppedServices],
  ...[etcd.foreignData, etcd.noSpace, etcd.staleMember, etcd.noQuorum, services.crashing, services.notInstalled],
  ...[kubernetes.controllersNotWorking, kubernetes.pulling, overlay.pluginMissing, kubernetes.nodeNotReady],
  ...[overlay.overlayDown, overlay.checksumOffload, overlay.forwardRejected],
  ...[dnsIngress.noDnsPods, dnsIngress.dnsSelector, dnsIngress.corefile],
  ...[dnsIngress.noIngressClass, dnsIngress.ingressNotScheduled, kubernetes.imagePull, kubernetes.crashLoop],
  ...[services.unfinished, ...tracedCauses, unknown],
];
