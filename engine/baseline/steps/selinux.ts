import type { Step } from "../../contracts/step.js";
import { declaredStep } from "../declared-step.js";
import type { Subject } from "../subject.js";

/** A container cannot choose the mode of its host's kernel. */
export function selinuxStep({ plan, facts }: Subject): Step | undefined {
  if (!plan.hostNeeds?.includes("selinux") || facts.container) return undefined;
  return declaredStep({
    id: "selinux",
    purpose: "make SELinux enforce",
    fix: "Reboot the node, which labels its files, then run `labwright up` again. A template with SELinux on saves that.",
    files: [{ path: "/etc/selinux/config", content: enforcing }],
    conditions: [
      {
        test: '[ "$(getenforce)" = Enforcing ]',
        drift: "SELinux does not enforce",
        repair: "setenforce 1 || { touch /.autorelabel; echo 'SELinux is disabled until the next boot' >&2; exit 1; }",
      },
    ],
  });
}

export function enforcing(config: string): string {
  return Object.entries({ SELINUX: "enforcing", SELINUXTYPE: "targeted" }).reduce((text, [key, value]) => {
    const line = new RegExp(`^${key}=.*$`, "m");
    return line.test(text)
      ? text.replace(line, `${key}=${value}`)
      : `${text.replace(/[^\n]$/, "$&\n")}${key}=${value}\n`;
  }, config);
}
