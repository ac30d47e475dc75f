// Puts a release on a node, without starting it.
import { outage, refusal } from "../../contracts/error.js";
import { type Context, progress } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import type { Plan } from "../../contracts/plan.js";
import { endOf, runScript, scriptCommand } from "../../host/commands.js";
import { upload } from "../../host/upload.js";
import type { Artifacts } from "./artifacts.js";
import { optionsOf } from "./options.js";
import { DATA, HOME, IMAGES, PREFIX } from "./paths.js";

const LONG = 900;
const TRY_OUT = `set -e; cd ${HOME}; trap 'rm -rf trial' EXIT; mkdir -p trial; tar -xzf "$1" -C trial; trial/bin/rke2 --version`;
// Archives of another version would be loaded at every start.
const UNPACK = `set -e
tar -xzf "$1" -C ${PREFIX} --no-same-owner --no-overwrite-dir; rm "$1"; shift
for old in ${IMAGES}/rke2-images* ${IMAGES}/labwright-*; do
  for wanted; do [ "\${old##*/}" != "$wanted" ] || continue 2; done
  rm -f "$old"
done
restorecon -R -i ${PREFIX}/bin/rke2* ${PREFIX}/lib/systemd/system ${DATA} 2>/dev/null || true
systemctl daemon-reload`;
const INSTALL_POLICY = `rpm --quiet -q rke2-selinux && exit
. /etc/os-release
cat >/etc/yum.repos.d/rancher-rke2.repo <<END
[rancher-rke2-common-stable]
name=Rancher RKE2 Common
baseurl=https://rpm.rancher.io/rke2/stable/common/centos/\${VERSION_ID%%.*}/noarch
gpgcheck=1
repo_gpgcheck=1
gpgkey=https://rpm.rancher.io/public.key
skip_if_unavailable=1
END
yum -y install rke2-selinux`;

export async function stage(
  { host, plan, selinux }: { host: Host; plan: Plan; selinux: boolean },
  { program, images }: Artifacts,
  context: Context,
): Promise<void> {
  const [archive, options] = [`${HOME}/${program.name}`, { signal: context.signal, timeoutSeconds: LONG }];
  await upload(host, program, archive, context);
  requireRelease(plan, program.path, await runScript(host, TRY_OUT, [archive], options));
  if (selinux && !optionsOf(plan).offlineFolder) await installPolicy(host, context);
  for (const image of images) await upload(host, image, `${IMAGES}/${image.name}`, context);
  await runScript(host, UNPACK, [archive, ...images.map(({ name }) => name)], options);
}

/** The names of a release's files do not say which release it is. */
function requireRelease({ cluster }: Plan, file: string, output: string): void {
  const found = /^rke2 version (\S+)/m.exec(output)?.[1];
  if (found === cluster.release) return;
  throw refusal(
    "rke2.wrong-release",
    `${file} holds RKE2 ${found ?? "of no version"}, and the lab asks for ${cluster.release}.`,
    `Use the files of ${cluster.release}${found ? `, or set cluster.version to ${found}` : ""}.`,
    file,
  );
}

async function installPolicy(host: Host, context: Context): Promise<void> {
  progress(context, "installing the SELinux policy");
  const { exitCode, stderr } = await host.run(scriptCommand(INSTALL_POLICY, []), {
    signal: context.signal,
    timeoutSeconds: LONG,
  });
  if (exitCode === 0) return;
  throw outage(
    "rke2.selinux-policy",
    `SELinux enforces on ${host.name}, and RKE2's policy cannot be installed there:\n${endOf(stderr)}`,
    "Let the node reach rpm.rancher.io, or install the package rke2-selinux on it or in its template.",
    host.name,
  );
}
