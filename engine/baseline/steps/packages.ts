import type { Step } from "../../contracts/step.js";
import { declaredStep, type Condition } from "../declared-step.js";
import { installMissing, missingPackages } from "../packages/operations.js";
import type { Subject } from "../subject.js";
import { timeService } from "./time.js";

// apt and dnf both pass over a file with this ending in silence.
const SET_ASIDE = ".labwright.disabled";

/** Where packages come from: the proxy, and a mirror in place of the system's own repositories. */
export function sourcesStep({ plan, system }: Subject): Step {
  const mirror = plan.mirrors.os ?? system.archive;
  const { stockFiles, file, render } = system.sources;
  const eachFile = (suffix: string, command: string): string =>
    `for file in ${stockFiles.map((pattern) => pattern + suffix).join(" ")}; do if [ -e "$file" ]; then ${command}; fi; done`;
  const stock: Condition = mirror
    ? {
        test: `(${eachFile("", "exit 1")})`,
        drift: "the system's own repositories are still in use",
        repair: eachFile("", `mv "$file" "$file${SET_ASIDE}"`),
      }
    : {
        test: `(${eachFile(SET_ASIDE, "exit 1")})`,
        drift: "the system's own repositories are set aside",
        repair: eachFile(SET_ASIDE, `mv "$file" "\${file%${SET_ASIDE}}"`),
      };
  return declaredStep({
    id: "sources",
    purpose: "set up the package sources",
    files: [system.packages.proxyFile(plan), { path: file, content: mirror ? render(mirror, plan) : "" }],
    conditions: [stock],
  });
}

/** What the other steps run. A node that has it all needs no repository. */
export function toolsStep(subject: Subject): Step {
  const { plan, system, facts } = subject;
  const time = timeService(subject);
  const names = [
    "sudo",
    system.firewall,
    ...(time ? [time.package] : []),
    ...(plan.hostNeeds?.includes("tar") ? ["tar"] : []),
    ...(facts.vmxnet3 ? ["ethtool"] : []),
    ...(plan.hostNeeds?.includes("network-manager") ? ["NetworkManager"] : []),
  ];
  return {
    id: "tools",
    inspect: async (host, context) =>
      (await missingPackages(host, system.packages, names, context)).map((name) => `${name} is not installed`),
    apply: (host, context) => installMissing(host, subject, names, context),
  };
}
