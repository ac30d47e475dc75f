import { hasGivenMachines } from "../../catalogue.js";
import type { Step } from "../../contracts/step.js";
import { declaredStep } from "../declared-step.js";
import type { Subject } from "../subject.js";

// Each with the program that it runs. apt's timers are on everywhere, and upgrade nothing without that program.
const UPDATERS = {
  "apt-daily-upgrade.timer": "unattended-upgrade",
  "apt-daily.timer": "unattended-upgrade",
  "dnf-automatic.timer": "dnf-automatic",
  "dnf-automatic-install.timer": "dnf-automatic",
  "yum-cron.service": "yum-cron",
};

/** An upgrade during a class restarts services, and makes the seats differ. A user's own hosts keep theirs. */
export function updatesStep({ plan }: Subject): Step | undefined {
  if (hasGivenMachines(plan)) return undefined;
  return declaredStep({
    id: "updates",
    purpose: "turn off automatic upgrades",
    conditions: Object.entries(UPDATERS).map(([unit, program]) => ({
      test: `! command -v ${program} || [ "$(systemctl is-enabled ${unit})" != enabled ]`,
      drift: `${unit} upgrades packages by itself`,
      repair: `systemctl mask --now ${unit}`,
    })),
  });
}
