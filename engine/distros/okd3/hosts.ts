// What the playbooks need on the nodes, beyond the baseline.
import { LabError } from "../../contracts/error.js";
import { type Context, progress } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import { nodesIn, type Plan } from "../../contracts/plan.js";
import { mustRun, runScript } from "../../host/commands.js";
import type { Fleet } from "../../lab/lab.js";
import { bypassesProxy } from "../../workstation/proxy.js";
import { ansibleKey, type Identity } from "./identity.js";
import { sourcesOf } from "./options.js";
import { HOME, KEY_FILE, OWNER_FILE, PLAYBOOKS } from "./paths.js";
import { firstMaster, type Peer } from "./progress.js";

const YUM_SECONDS = 1200;
const KEY_COMMENT = "labwright-okd3";
const ORIGIN_KEY = "/etc/pki/rpm-gpg/RPM-GPG-KEY-CentOS-SIG-PaaS";
const ORIGIN_REPOSITORY = "/etc/yum.repos.d/labwright-origin311.repo";
const BESIDE_ANSIBLE = [
  "pyOpenSSL",
  "python-lxml",
  "python-cryptography",
  "python-passlib",
  "python2-crypto",
  "python-six",
  "python-setuptools",
  "httpd-tools",
  "patch",
];

const FORGET_KEY = `keys=$(getent passwd "$1" | cut -d: -f6)/.ssh/authorized_keys; [ ! -e "$keys" ] || sed -i '/ ${KEY_COMMENT}$/d' "$keys"`;
const ADMIT_KEY = `set -e; ${FORGET_KEY}; [ -z "$(tail -c 1 "$keys")" ] || echo >>"$keys"; printf '%s\\n' "$2" >>"$keys"`;
const INSTALL_ANSIBLE = `
rpm=$1; shift
case $(ansible-playbook --version 2>/dev/null) in
  "ansible-playbook 2.9."*) rpm --quiet -q "$@" || yum -y install "$@" ;;
  *) yum -y install "$rpm" "$@" ;;
esac >&2 || exit
ansible-playbook --version`;

/** Marks the nodes as ours, lets the master in, and points yum at the archives. */
export async function prepareHosts(fleet: Fleet, peers: Peer[], identity: Identity, context: Context): Promise<void> {
  const { plan, hosts } = fleet;
  const [master, { signal }] = [firstMaster(fleet), context];
  const { publicKey, privateKey } = ansibleKey(identity);
  const admitted = `from="${nodesIn(plan, "controlplane")[0]?.internalAddress}" ${publicKey} ${KEY_COMMENT}`;
  const signingKey = await mustRun(
    master,
    ["cat", `${PLAYBOOKS}/roles/openshift_repos/files/origin/gpg_keys/openshift-ansible-CentOS-SIG-PaaS`],
    { signal },
  );
  const { origin, epel, epelRelease } = sourcesOf(plan);

  await Promise.all(
    peers.map(async ({ name, user }) => {
      const host = hosts.get(name);
      await host.writeFile(OWNER_FILE, `${identity.id}\n`, { signal });
      await runScript(host, ADMIT_KEY, [user, admitted], { signal });
      await host.writeFile(ORIGIN_KEY, signingKey, { signal, mode: 0o644 });
      await host.writeFile(ORIGIN_REPOSITORY, repository(plan, "origin311", origin, ORIGIN_KEY), {
        signal,
        mode: 0o644,
      });
      // It brings EPEL's key, and a file that names mirrors which are gone.
      await runScript(host, 'rpm --quiet -q epel-release || yum -y install "$1"', [epelRelease], {
        signal,
        timeoutSeconds: YUM_SECONDS,
      });
      const archive = repository(plan, "epel", epel, "/etc/pki/rpm-gpg/RPM-GPG-KEY-EPEL-7");
      await host.writeFile("/etc/yum.repos.d/epel.repo", archive, { signal, mode: 0o644 });
    }),
  );
  await master.writeFile(KEY_FILE, privateKey, { signal, mode: 0o600 });
  await ensureAnsible(master, plan, context);
}

/** Takes back all of that but the packages. */
export async function releaseHost(host: Host, user: string, { signal }: Context): Promise<void> {
  await runScript(host, `${FORGET_KEY}; rm -rf ${ORIGIN_REPOSITORY} ${HOME} ${OWNER_FILE}`, [user], { signal });
}

async function ensureAnsible(master: Host, plan: Plan, context: Context): Promise<void> {
  const { ansible } = sourcesOf(plan);
  progress(context, `installing Ansible on ${master.name}`);
  const options = { signal: context.signal, timeoutSeconds: YUM_SECONDS };
  const [version = ""] = (await runScript(master, INSTALL_ANSIBLE, [ansible, ...BESIDE_ANSIBLE], options)).split("\n");
  if (version.startsWith("ansible-playbook 2.9.")) return;
  throw new LabError({
    category: "preflight",
    code: "ansible.version",
    subject: master.name,
    message: `${master.name} has ${version}, and the playbooks need 2.9.`,
    fix: `Check that ${ansible} is Ansible 2.9, and that no other Ansible comes first on root's PATH.`,
  });
}

function repository({ proxy }: Plan, id: string, url: string, keyFile: string): string {
  const direct = proxy && bypassesProxy(url, proxy) ? ["proxy=_none_"] : [];
  return [
    `[${id}]`,
    `name=${id}`,
    `baseurl=${url}`,
    "enabled=1",
    "gpgcheck=1",
    `gpgkey=file://${keyFile}`,
    ...direct,
    "",
  ].join("\n");
}
