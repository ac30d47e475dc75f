import { quote } from "shlex";
import type { Context } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import type { Step } from "../../contracts/step.js";
import { withBlock } from "../blocks.js";
import { declaredStep } from "../declared-step.js";
import { ask, execute, lines, words } from "../shell.js";
import type { Subject } from "../subject.js";

const KEY_FILE = ".ssh/authorized_keys";
const BLOCK = "lab user";

/** Hardening stays as it is for everyone else: what the lab user needs goes in a Match block, and only if it is missing. */
export function sshdStep({ plan, system, sshd }: Subject): Step {
  const connection = `user=${plan.user},host=localhost,addr=127.0.0.1,laddr=${sshd.address},lport=${sshd.port}`;
  const purpose = "configure sshd";

  async function overrides(host: Host, context: Context): Promise<string[]> {
    const text = `sshd -T -C ${quote(connection)}`;
    const [effective] = await ask(host, [text], context);
    // With no answer, a second run raises sshd's own complaint.
    return neededOverrides(effective || (await execute(host, { purpose, text }, context)), plan.user);
  }

  const write = (needed: string[]): Step =>
    declaredStep({
      id: "sshd",
      purpose,
      files: [
        {
          path: "/etc/ssh/sshd_config",
          content: (present) => renderSshdConfig(present, plan.user, needed),
          validator: "sshd -tf",
        },
      ],
      reload: `systemctl reload-or-try-restart ${system.sshUnit}`,
    });

  return {
    id: "sshd",
    async inspect(host, context) {
      const [needed, unloaded] = await Promise.all([overrides(host, context), write([]).inspect(host, context)]);
      return [...needed.map((line) => `sshd lacks "${line}" for ${plan.user}`), ...unloaded];
    },
    apply: async (host, context) => write(await overrides(host, context)).apply(host, context),
  };
}

/** `effective` is the output of `sshd -T`. rke forwards TCP ports and Docker's socket. */
export function neededOverrides(effective: string, user: string): string[] {
  const settings = lines(effective).map(words);
  const valuesOf = (keyword: string): string[] =>
    settings.filter(([name]) => name === keyword.toLowerCase()).flatMap(([, ...values]) => values);
  const accept = (keyword: string, ...good: string[]): string[] => {
    const values = valuesOf(keyword);
    return values.length === 0 || values.some((value) => good.includes(value)) ? [] : [`${keyword} ${good[0]}`];
  };
  const keyFiles = valuesOf("AuthorizedKeysFile");
  const readsKeys = accept("AuthorizedKeysFile", KEY_FILE, `%h/${KEY_FILE}`).length === 0;
  return [
    ...accept("AllowTcpForwarding", "yes", "all", "local"),
    ...accept("AllowStreamLocalForwarding", "yes", "all", "local"),
    ...accept("DisableForwarding", "no"),
    ...accept("PermitOpen", "any"),
    ...accept("PubkeyAuthentication", "yes"),
    ...accept("AllowUsers", user, "*"),
    ...accept("AllowGroups", "*"),
    ...(readsKeys ? [] : [["AuthorizedKeysFile", KEY_FILE, ...keyFiles.filter((file) => file !== "none")].join(" ")]),
  ];
}

export function renderSshdConfig(present: string, user: string, needed: string[]): string {
  if (needed.length === 0) return present;
  // What an earlier run added is in effect, and so not among the needed lines.
  const earlier = new RegExp(`^# BEGIN labwright ${BLOCK}\\n.*\\n((?:  .*\\n)*)`, "m").exec(present)?.[1] ?? "";
  const byKeyword = new Map([...lines(earlier), ...needed].map((line) => [words(line)[0], `  ${line}`]));
  // Of the Match blocks that apply, the first wins.
  const firstMatch = (all: string[]): number => all.findIndex((line) => /^\s*Match\s/i.test(line));
  return withBlock(present, BLOCK, [`Match User ${user}`, ...byKeyword.values(), "Match all"], firstMatch);
}
