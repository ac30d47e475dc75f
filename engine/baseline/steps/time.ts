import type { Step } from "../../contracts/step.js";
import { ownFile, withBlock } from "../blocks.js";
import { declaredStep, unitScript, serviceConditions } from "../declared-step.js";
import type { ManagedFile } from "../files.js";
import type { Subject } from "../subject.js";

interface TimeService {
  package: string;
  unit: string;
  file: ManagedFile;
}

/** chrony where the node or its family has it, since the two services push each other out. None in a container. */
export function timeService({ plan, system, facts }: Subject): TimeService | undefined {
  if (facts.container) return undefined;
  const { ntp } = plan.network;
  if (facts.chrony || system.chrony.standard) {
    const servers = ntp.map((server) => `server ${server} iburst prefer`);
    const content = (present: string): string => withBlock(present, "time servers", servers);
    return { package: "chrony", unit: system.chrony.unit, file: { path: system.chrony.file, content } };
  }
  const content = ownFile(ntp.length > 0 ? ["[Time]", "NTP=", `NTP=${ntp.join(" ")}`] : []);
  const file = { path: "/etc/systemd/timesyncd.conf.d/labwright.conf", content };
  return { package: "systemd-timesyncd", unit: "systemd-timesyncd", file };
}

export function timeStep(subject: Subject): Step | undefined {
  const service = timeService(subject);
  if (!service) return undefined;
  return declaredStep({
    id: "time",
    purpose: "turn on time sync",
    files: [service.file],
    reload: `systemctl unmask ${service.unit}\n${unitScript("restart", service.unit)}`,
    conditions: serviceConditions(service.unit),
  });
}
