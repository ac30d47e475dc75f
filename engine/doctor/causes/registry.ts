import type { RegistryReply } from "../evidence/evidence.js";
import type { Cause } from "../cause.js";
import { withDocker } from "./docker.js";

type Trouble = "untrusted" | "rate-limit" | "denied" | "missing-image" | "unreachable";
type Texts = Pick<Cause, "title" | "explanation" | "hint" | "proof"> & { problem: string; fix: string };

const TROUBLES: Record<Trouble, Texts> = {
  unreachable: {
    title: "A node cannot reach the registry",
    explanation:
      "Asked about an image that it lacks, the node's Docker engine cannot find the registry or connect to it. A registry that is only slow to reply is a warning. Docker uses its own resolver and proxy for this, as it would for a pull. A node that has the first images is not asked.",
    hint: "Can each node pull an image?",
    problem: "Docker cannot reach the registry",
    fix: "Check DNS and the route out of NODES. In a closed network, set `proxy` or `registry` in the lab file.",
  },
  untrusted: {
    title: "A node does not trust the registry",
    explanation: "The registry's certificate is signed by a CA that Docker does not know under that host and port.",
    hint: "What does a pull say about certificates?",
    proof: "recording",
    problem: "Docker does not trust the registry's certificate",
    fix: "Set `registry.caFile`, and check that `registry.url` is a name in the certificate.",
  },
  denied: {
    title: "The registry refuses the login",
    explanation: "The mirror of the lab file answers, and does not accept its user and password.",
    hint: "Does `docker login` work?",
    proof: "recording",
    problem: "the registry refuses the login",
    fix: "Correct `registry.user` and `registry.password`.",
  },
  "rate-limit": {
    title: "The registry's rate limit is used up",
    explanation: "Docker Hub counts anonymous pulls by address, so a class behind one NAT shares one allowance.",
    hint: "How many others pull from your address?",
    proof: "recording",
    problem: "the registry answers `toomanyrequests`",
    fix: "Wait, or pull from a mirror: set `registry` in the lab file.",
  },
  "missing-image": {
    title: "The mirror lacks an image",
    explanation: "The mirror answers, and does not hold one of the first images that every node pulls.",
    hint: "Does the mirror hold every image?",
    proof: "recording",
    problem: "the mirror lacks an image",
    fix: "Copy every image that `labwright images` lists to the mirror.",
  },
};

export const registryCauses: Cause[] = Object.entries(TROUBLES).map(([trouble, { problem, fix, ...texts }]) => ({
  id: `registry.${trouble}`,
  area: "registry",
  ...texts,
  // A full line can drop any one attempt, and the installer tries again.
  hopelessIn: trouble === "unreachable" ? undefined : "install",
  isEarlyNotice: true,
  // It sets the proxy and the mirror's CA.
  fixedByBaseline: trouble === "unreachable" || trouble === "untrusted",
  leadsTo: { anywhere: ["pod.image-pull", "cluster.not-installed", "network.probe"] },
  find: (seen) =>
    withDocker(seen.nodes).flatMap((node) => {
      const reply = node.see("its way to the registry", ({ registry }) => registry);
      const { name, services } = node;
      if (troubleOf(reply) !== trouble) return [];
      // A node that runs a kubelet has its first images, whatever their names, until a pod says otherwise.
      const hasImages = services.some(({ part, state }) => part === "kubelet" && state);
      const warning =
        seen.purpose === "doctor" &&
        hasImages &&
        !seen.clusterIfSeen?.pods.some(({ reason }) => reason?.includes("ImagePull"));
      return [{ nodes: [name], problem, evidence: [`${name}: ${reply.image}: ${reply.message}`], fix, warning }];
    }),
}));

function troubleOf({ status, message, mustExist }: RegistryReply): Trouble | undefined {
  if (status === 200) return undefined;
  if (/x509|certificate|HTTP response to HTTPS/i.test(message)) return "untrusted";
  if (status === 429 || /toomanyrequests/i.test(message)) return "rate-limit";
  if (/dial |lookup |proxyconnect|timeout|Proxy Authentication|: Forbidden$/i.test(message)) return "unreachable";
  if (status === 404 || /manifest unknown|name unknown|not found/i.test(message))
    return mustExist ? "missing-image" : undefined;
  if ([401, 403].includes(status) || /unauthorized|denied|no basic auth/i.test(message))
    return mustExist ? "denied" : undefined;
  return "unreachable";
}
