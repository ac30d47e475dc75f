import { compare, hash, truncates } from "bcryptjs";
import { refusal } from "../../contracts/error.js";
import type { Context } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import { nodesIn, type Plan } from "../../contracts/plan.js";
import { mustRun } from "../../host/commands.js";
import type { Fleet } from "../../lab/lab.js";
import { reveal } from "../../workstation/secrets.js";
import type { ConsoleLogin } from "../distro.js";
import { type Identity, madeUpPassword } from "./identity.js";
import { usersOf } from "./options.js";
import { ADMIN_KUBECONFIG, MASTER } from "./paths.js";
import { firstMaster } from "./progress.js";

const HTPASSWD = `${MASTER}/htpasswd`;
const RBAC = "rbac.authorization.k8s.io";
const BCRYPT_COST = 10;

export function loginsOf(plan: Plan, identity: Identity): ConsoleLogin[] {
  return usersOf(plan).map(({ name, password, admin = false }) => ({
    user: name,
    password: reveal(password ?? { value: madeUpPassword(identity, name) }),
    admin,
  }));
}

export function requireUsablePasswords(plan: Plan): void {
  for (const { name, password } of usersOf(plan)) {
    const text = password && reveal(password);
    if (text === undefined || (text !== "" && !truncates(text))) continue;
    const message = `The password of ${name} is empty, or longer than the 72 bytes that bcrypt reads.`;
    throw refusal("okd3.password", message, "Choose another.", name);
  }
}

/** Users whom someone has added by hand stay. `earlier` are the names that we wrote last time. */
export async function applyUsers(
  fleet: Fleet,
  logins: ConsoleLogin[],
  earlier: string[],
  context: Context,
): Promise<void> {
  const { signal } = context;
  for (const { name } of nodesIn(fleet.plan, "controlplane")) {
    const master = fleet.hosts.get(name);
    const hashes = await readHashes(master, context);
    for (const gone of earlier.filter((user) => !logins.some((login) => login.user === user))) hashes.delete(gone);
    for (const { user, password } of logins) {
      // OpenShift knows bcrypt only by its older prefixes, which mean the same.
      if (!(await matches(password, hashes.get(user))))
        hashes.set(
          user,
          (await hash(password, BCRYPT_COST)).replace("$2b$", () => "$2y$"),
        );
    }
    await master.writeFile(HTPASSWD, [...hashes].map((entry) => `${entry.join(":")}\n`).join(""), {
      signal,
      mode: 0o600,
    });
  }
  const binding = {
    apiVersion: `${RBAC}/v1`,
    kind: "ClusterRoleBinding",
    metadata: { name: "labwright-admins" },
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: "cluster-admin" },
    subjects: logins.filter(({ admin }) => admin).map(({ user }) => ({ apiGroup: RBAC, kind: "User", name: user })),
  };
  await mustRun(firstMaster(fleet), oc("apply", "-f", "-"), { input: JSON.stringify(binding), signal });
}

/** A secret's new text leaves the plan as it was, so only this notices it. */
export async function userDrift(fleet: Fleet, context: Context): Promise<string[]> {
  const hashes = await readHashes(firstMaster(fleet), context);
  const drift = usersOf(fleet.plan).map(async ({ name, password }) => {
    if (!hashes.has(name)) return [`the user ${name} is missing`];
    return !password || (await matches(reveal(password), hashes.get(name))) ? [] : [`${name} has another password`];
  });
  return (await Promise.all(drift)).flat();
}

export function oc(...args: string[]): string[] {
  return ["env", `KUBECONFIG=${ADMIN_KUBECONFIG}`, "oc", ...args];
}

async function readHashes(master: Host, { signal }: Context): Promise<Map<string, string>> {
  const text = (await master.readFile(HTPASSWD, { signal })) ?? "";
  return new Map([...text.matchAll(/^([^:\n]+):(.*)$/gm)].map(([, user = "", hashed = ""]) => [user, hashed]));
}

function matches(password: string, hashed = ""): Promise<boolean> {
  return compare(password, hashed).catch(() => false);
}
