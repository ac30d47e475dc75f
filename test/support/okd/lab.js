import { startVsphereLab } from "../vcenter/lab.js";
import { prepareBuilds } from "./builds.js";
import { stageCaseB } from "./case-b.js";
import { expireKubelet, requestCertificate } from "./certificate-requests.js";
import { startDns } from "./dns.js";
import { okdGuests } from "./guests.js";
import { serveRelease, VERSION } from "./release.js";

const NAME = "okd";
const DOMAIN = "lab.test";
const DNS = "172.29.50.2";
const VIPS = { api: "172.29.50.5", ingress: "172.29.50.6" };
const RECORDS = { [`api.${NAME}.${DOMAIN}`]: VIPS.api, [`*.apps.${NAME}.${DOMAIN}`]: VIPS.ingress };
const STAGES = ["validation", "host-error", "bootstrap", "operators"];

/**
 * A vCenter on which VMs that boot the stand-in installer's ISO become a compact cluster. `args` is a whole lab file
 * for it, with no cluster. The faults strike the second host of agent-config.yaml.
 */
export async function startOkdLab() {
  const release = await serveRelease();
  const builds = prepareBuilds(release);
  let held, base;
  async function stop() {
    try {
      await base?.stop();
    } finally {
      release.stop();
      builds.remove();
    }
  }

  try {
    base = await startVsphereLab({
      routes: { api: [VIPS.api], ingress: [VIPS.ingress] },
      startGuests: (net) => okdGuests(net, { builds, isHeld: (stage) => stage === held }),
    });
    const { setRecords } = await startDns(base.net, DNS, RECORDS);
    const args = {
      name: NAME,
      target: { ...base.args.target, endpoints: base.net.endpoints },
      cluster: "none",
      network: { ...base.args.network, domain: DOMAIN, dns: [DNS] },
    };
    return {
      ...base,
      ...clusterControls(base.guests),
      args,
      plan: (extra) => base.plan({ os: undefined, docker: undefined, ...args, ...extra }),
      stop,
      vips: VIPS,
      version: VERSION,
      releaseUrl: release.url,
      /** The paths that this machine has asked the release server for. */
      releaseRequests: release.requests,
      /** With this folder on PATH, this machine has nmstatectl. */
      toolsPath: builds.toolsPath,
      /** Replaces them all. Without an argument, restores the two right ones. */
      setRecords,
      /** How many builds got past their validations, as `{workstation, helper}`. */
      countBuilds: builds.count,
      /** Makes builds fail with this message, or with none work again. */
      failBuilds: builds.fail,
      /** An install waits at this stage, unless it is past it. Only at "operators" does Kubernetes run yet. */
      holdInstall(stage) {
        if (stage !== undefined && !STAGES.includes(stage)) throw new Error(`There is no stage ${stage}.`);
        held = stage;
      },
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

function clusterControls(guests) {
  const cluster = () => guests.install().cluster;
  function node(name) {
    const found = guests.install().machines.find(({ host }) => [host.name, host.name.split(".")[0]].includes(name));
    if (!found) throw new Error(`There is no node ${name}.`);
    return found;
  }

  return {
    /** Resolves when ClusterVersion is Completed. */
    installed: () => guests.install().finished,
    /** Runs Bash as root. Like `kubectl`, it returns the trimmed output, and throws on failure. */
    on: async (name, script, ...args) => (await node(name).run(script, args)).trim(),
    kubectl: async (args, options) => (await cluster().kubectl(args, options)).trim(),
    /** This and `expireKubelet` resolve to a function that undoes them. */
    stageCaseB: () => stageCaseB(cluster()),
    expireKubelet: (name) => expireKubelet(cluster(), node(name)),
    requestCertificate: (commonName) => requestCertificate(cluster(), commonName),
  };
}
