// Every path in the home, which holds what cannot be made again. They are a stored format.
import { join, resolve } from "node:path";
import { userHome } from "../workstation/account.js";

export const PLAN_FILE = "labwright-plan.json";

export function homeFolder(): string {
  return resolve(process.env.LABWRIGHT_HOME || join(userHome(), ".labwright"));
}

const at = (...parts: string[]): string => join(homeFolder(), ...parts);

export const home = {
  /** Pulumi's default backend. */
  backend: () => at("state"),
  passphrase: () => at("passphrase"),
  /** Pulumi's own home, for a user who has none. */
  pulumi: () => at("pulumi"),
  project: (lab: string) => at("projects", lab),
  copies: () => at("copies"),
  /** Of a seat or a run, which has no lab file. */
  planFile: (lab: string) => at("copies", lab, PLAN_FILE),
  /** A file for each lab that this home has built for a pool, with the pool's key and the lab's ID. */
  pooled: (lab = "") => at("pools", "built", lab),
  poolLog: (name: string) => at("pools", `${name}.log`),
  vms: () => at("vms"),
  /** Locks, and so outside the folders that `up` makes and `destroy` removes. */
  labTurn: (lab: string) => at(`lab-${lab}`),
  poolTurn: (lab: string) => at(`pool-${lab}`),
  classTurn: (name: string) => at("classes", name),
  classPortal: (name: string, id: string) => at("portals", `${name}-${id}`),
  /** What a seat's `up` is doing, while `class up` runs. */
  stage: (lab: string) => at("copies", lab, "stage.json"),
  labs: () => at("labs"),

  /** The rest lies in this folder, and goes with the lab. */
  lab: (lab: string) => at("labs", lab),
  record: (lab: string) => at("labs", lab, "record.json"),
  /** Holds the absolute path of the lab file, and nothing else. */
  owner: (lab: string) => at("labs", lab, "lab-file"),
  kubeconfig: (lab: string) => at("labs", lab, "kubeconfig"),
  heldPlan: (lab: string) => at("labs", lab, "held-plan.json"),
  unfinished: (lab: string) => at("labs", lab, "unfinished"),
  checkpoints: (lab: string) => at("labs", lab, "checkpoints"),
  health: (lab: string) => at("labs", lab, "health.json"),
  healthAt: (lab: string, checkpointId: string) => at("labs", lab, "checkpoints", `${checkpointId}.health`),
  lessons: (lab: string) => at("labs", lab, "lessons.json"),
  lessonsAt: (lab: string, checkpointId: string) => at("labs", lab, "checkpoints", `${checkpointId}.lessons`),
  portal: (lab: string) => at("labs", lab, "portal"),
  faults: (lab: string) => at("labs", lab, "faults.json"),
  hostKeys: (lab: string, labId: string) => at("labs", lab, `hosts-${labId}`),
  engine: (lab: string, labId: string) => at("labs", lab, `engine-${labId}`),
  log: (lab: string, installer: string) => at("labs", lab, `${installer}.log`),
  workspaces: (lab: string, installer: string) => at("labs", lab, installer),
  handout: (lab: string, file: string) => at("labs", lab, file),
};
