import type { Step } from "../../contracts/step.js";
import { firewalldStep } from "../firewall/firewalld.js";
import { ufwStep } from "../firewall/ufw.js";
import type { Subject } from "../subject.js";
import { clockStep } from "./clock.js";
import { dockerPackagesStep } from "./docker-packages.js";
import { dockerHoldStep, dockerServiceStep } from "./docker-service.js";
import { cachePackageStep, imageCacheStep } from "./image-cache.js";
import { kernelStep, legacyTablesStep, swapStep } from "./kernel.js";
import { namesStep } from "./names.js";
import { managedNicStep, networkManagerStep, offloadStep } from "./network.js";
import { sourcesStep, toolsStep } from "./packages.js";
import { selinuxStep } from "./selinux.js";
import { sshdStep } from "./sshd.js";
import { timeStep } from "./time.js";
import { updatesStep } from "./updates.js";
import { userStep } from "./user.js";

const FIREWALLS = { ufw: ufwStep, firewalld: firewalldStep };
export const firewallStep = (subject: Subject): Step => FIREWALLS[subject.system.firewall](subject);

// In the order in which they are applied. The firewall comes before Docker, which adds its own chains to it.
const STEPS: ((subject: Subject) => Step | undefined)[] = [
  // Setting the clock forward would start them.
  updatesStep,
  clockStep,
  namesStep,
  sourcesStep,
  toolsStep,
  timeStep,
  userStep,
  sshdStep,
  swapStep,
  kernelStep,
  legacyTablesStep,
  selinuxStep,
  networkManagerStep,
  managedNicStep,
  offloadStep,
  firewallStep,
  dockerPackagesStep,
  dockerHoldStep,
  dockerServiceStep,
  cachePackageStep,
  imageCacheStep,
];

export function stepsFor(subject: Subject): Step[] {
  return STEPS.flatMap((make) => make(subject) ?? []);
}
