import type { Context } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import type { Step } from "../../contracts/step.js";
import { declaredStep, restartScript } from "../declared-step.js";
import type { ManagedFile } from "../files.js";
import { ask, execute, lines } from "../shell.js";
import type { Subject } from "../subject.js";
import { rulesFor, summarise, type Firewall, type RuleSet } from "./rules.js";
import { holdsRules, renderBeforeRules, renderUserRules, tunnelRules, userRules, withSetting } from "./ufw-files.js";

const USER_RULES = { 4: "/etc/ufw/user.rules", 6: "/etc/ufw/user6.rules" };
const BEFORE_RULES = "/etc/ufw/before.rules";
// The way from the kernel's chains to our rules.
const WHEN_ON = [
  "-P INPUT DROP",
  "-A INPUT -j ufw-before-input",
  "-A ufw-before-input -j ufw-user-input",
  "-A FORWARD -j ufw-before-forward",
  "-A ufw-before-forward -j ufw-user-forward",
];

// Between stop and start, ufw sets its policy before its rules. Under systemd it gets through that even if SSH drops.
const RELOAD = ["systemctl unmask ufw", restartScript("ufw")].join("\n");

export const ufw: Firewall = { package: "ufw", step };

function step({ plan, node, sshd }: Subject): Step {
  const rules = rulesFor(plan, node, sshd.port);
  const purpose = "turn on ufw";
  const saved = declaredStep({
    id: "firewall",
    purpose,
    files: ufwFiles(rules),
    reload: RELOAD,
    conditions: [
      { test: "systemctl is-enabled --quiet ufw", drift: "ufw does not start at boot", mend: "systemctl enable ufw" },
    ],
  });
  return {
    id: "firewall",
    inspect: async (host, context) =>
      (await Promise.all([liveDrift(host, rules, context), saved.inspect(host, context)])).flat(),
    async apply(host, context) {
      await saved.apply(host, context);
      if ((await liveDrift(host, rules, context)).length > 0) await execute(host, { purpose, text: RELOAD }, context);
    },
  };
}

export function ufwFiles(rules: RuleSet): ManagedFile[] {
  return [
    ...([4, 6] as const).map((family) => ({
      path: USER_RULES[family],
      content(present: string) {
        const wanted = userRules(rules, family, present);
        return holdsRules(present, wanted) ? present : renderUserRules(present, wanted);
      },
    })),
    { path: BEFORE_RULES, content: (present) => renderBeforeRules(present, rules) },
    {
      path: "/etc/default/ufw",
      // If ufw managed the built-in chains, each reload would wipe Docker's and Kubernetes' rules.
      content: (present) =>
        withSetting(withSetting(present, "DEFAULT_INPUT_POLICY", "DROP", "REJECT"), "MANAGE_BUILTINS", "no"),
    },
    // Last, so that a run that is cut short never leaves the firewall on without its rules.
    { path: "/etc/ufw/ufw.conf", content: (present) => withSetting(present, "ENABLED", "yes") },
  ];
}

/** What the kernel enforces, whatever the files say. */
async function liveDrift(host: Host, rules: RuleSet, context: Context): Promise<string[]> {
  const [table] = await ask(host, ["iptables -w -S"], context);
  const loaded = new Set(lines(table.replace(/ -p (ipencap|ipv4|ipip) /g, " -p 4 ")));
  if (!WHEN_ON.every((line) => loaded.has(line))) return ["ufw is off, or lets everything in"];
  const missing = [...userRules(rules, 4, ""), ...tunnelRules(rules, "")].filter(({ line }) => !loaded.has(line));
  return summarise(
    "ufw does not allow",
    missing.map(({ description }) => description),
  );
}
