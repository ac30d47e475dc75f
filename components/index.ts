export { Addons, type AddonsArgs } from "./addons.js";
export { Baseline, type BaselineArgs } from "./baseline.js";
export { Cluster, type ClusterArgs } from "./cluster.js";
export { HealthGates, type HealthGatesArgs } from "./health-gates.js";
export { Lab } from "./lab.js";
export { Machines, type MachinesArgs } from "./machines.js";
export { planLab, type LabArgs } from "./plan.js";

export type { CheckResult } from "../engine/contracts/check.js";
export type { Login, Machine } from "../engine/contracts/host.js";
export type { NodePlan, Plan, PortRule, Role } from "../engine/contracts/plan.js";
export type { Secret } from "../engine/contracts/secret.js";
export type { Endpoints } from "../engine/contracts/target.js";
export type { Urls } from "../engine/contracts/urls.js";
