// Many CI containers run under a user ID that has no entry in /etc/passwd, and with no home that can be written.
import { accessSync, constants } from "node:fs";
import { homedir, userInfo } from "node:os";
import { attempt } from "es-toolkit/util";

export function accountName(): string {
  return attempt(() => userInfo())[1]?.username ?? (process.env.USER || `uid-${process.getuid?.()}`);
}

/** With neither an entry nor HOME, it is the root folder, as in Docker. */
export function userHome(): string {
  return attempt(() => homedir())[1] || "/";
}

/** For libraries that ask for the home as they load. */
export function ensureHomeVariable(): void {
  if (attempt(() => homedir())[0]) process.env.HOME = userHome();
}

/** Without an entry, Pulumi takes the account from USER and HOME. It also needs a folder of its own: `spareFolder`. */
export function accountEnvironment(spareFolder: string): Record<string, string> {
  const hasEntry = attempt(() => userInfo())[1] !== null;
  const [unwritable] = attempt(() => accessSync(userHome(), constants.W_OK));
  return {
    ...(!hasEntry && { USER: accountName(), HOME: userHome() }),
    ...(unwritable !== null && !hasEntry && !process.env.PULUMI_HOME && { PULUMI_HOME: spareFolder }),
  };
}
