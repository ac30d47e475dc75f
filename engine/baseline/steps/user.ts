import { quote } from "shlex";
import type { Step } from "../../contracts/step.js";
import { ownFile } from "../blocks.js";
import { declaredStep, type Condition } from "../declared-step.js";
import { words } from "../shell.js";
import type { Subject } from "../subject.js";

export function userStep({ plan, publicKey }: Subject): Step {
  const user = quote(plan.user);
  const key = quote(words(publicKey).slice(0, 2).join(" "));
  const findHome = `home=$(getent passwd ${user} | cut -d: -f6); keys="$home/.ssh/authorized_keys"`;
  const inDockerGroup: Condition = {
    test: `id -nG ${user} | tr ' ' '\\n' | grep -qx docker`,
    drift: `${plan.user} is not in the docker group`,
    repair: `groupadd --system --force docker; usermod --append --groups docker ${user}`,
  };
  return declaredStep({
    id: "user",
    purpose: `set up the user ${plan.user}`,
    files: [
      {
        // sudo takes the last match, so this sorts after the files of cloud-init and most others.
        path: "/etc/sudoers.d/zz-labwright",
        content: ownFile([`Defaults:"${plan.user}" !requiretty`, `"${plan.user}" ALL=(ALL) NOPASSWD: ALL`]),
        mode: "440",
        validator: "visudo -cqf",
      },
    ],
    conditions: [
      {
        test: `id ${user}`,
        drift: `the user ${plan.user} is missing`,
        repair: [
          `if getent group ${user} >/dev/null; then group=--gid=${user}; else group=--user-group; fi`,
          `useradd --create-home --shell /bin/bash --password '*' "$group" ${user}`,
        ].join("\n"),
      },
      {
        // Without PAM, sshd refuses even a key for "!". A star allows keys, and still matches no password.
        test: `! getent shadow ${user} | cut -d: -f2 | grep -qx '!!*'`,
        drift: `${plan.user} is locked`,
        repair: `usermod --password '*' ${user}`,
      },
      ...(plan.docker ? [inDockerGroup] : []),
      {
        test: `${findHome}; cut -d' ' -f1,2 "$keys" | grep -qxF ${key}`,
        drift: `${plan.user} lacks the lab's key`,
        repair: [
          findHome,
          `mkdir -p "$home/.ssh"`,
          `if [ -n "$(tail -c1 "$keys" 2>/dev/null)" ]; then echo >>"$keys"; fi`,
          `echo ${key} labwright >>"$keys"`,
        ].join("\n"),
      },
      {
        test: `${findHome}; [ "$(find -H "$home" "$home/.ssh" "$keys" -maxdepth 0 -user ${user} ! -perm /022 | wc -l)" = 3 ]`,
        drift: `the key file of ${plan.user} is missing, or open to others`,
        repair: [
          findHome,
          `chown ${user}: "$home" "$home/.ssh" "$keys"`,
          `chmod go-w "$home"; chmod 700 "$home/.ssh"; chmod 600 "$keys"`,
          `if command -v restorecon >/dev/null; then restorecon -R "$home/.ssh"; fi`,
        ].join("\n"),
      },
    ],
  });
}
