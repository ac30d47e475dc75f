import { parse } from "yaml";
import { z } from "zod";
import { refusal } from "../contracts/error.js";
import { toGoYaml } from "../workstation/yaml.js";

/** PEM texts. */
export interface Credentials {
  ca: string;
  cert: string;
  key: string;
}

export interface ApiAccess {
  server: string;
  /** The name to expect in the server's certificate, if not its host's. */
  servername?: string;
  credentials: Credentials;
}

/** With the lab's name throughout, so that several can be merged. */
export function renderKubeconfig(name: string, { server, servername, credentials }: ApiAccess): string {
  const base64 = (pem: string): string => Buffer.from(pem).toString("base64");
  const cluster = { server, "tls-server-name": servername, "certificate-authority-data": base64(credentials.ca) };
  const user = { "client-certificate-data": base64(credentials.cert), "client-key-data": base64(credentials.key) };
  return toGoYaml({
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster }],
    users: [{ name: `${name}-admin`, user }],
    contexts: [{ name, context: { cluster: name, user: `${name}-admin` } }],
    "current-context": name,
  });
}

const pem = z.base64().transform((text) => Buffer.from(text, "base64").toString());
const kubeconfigSchema = z.object({
  "current-context": z.string(),
  contexts: z.array(z.object({ name: z.string(), context: z.object({ cluster: z.string(), user: z.string() }) })),
  clusters: z.array(z.object({ name: z.string(), cluster: z.unknown() })),
  users: z.array(z.object({ name: z.string(), user: z.unknown() })),
});
const clusterSchema = z.object({
  server: z.url({ protocol: /^https$/ }),
  "tls-server-name": z.string().optional(),
  "certificate-authority-data": pem,
});
const userSchema = z.object({ "client-certificate-data": pem, "client-key-data": pem });

export function readKubeconfig(text: string): ApiAccess {
  try {
    const config = kubeconfigSchema.parse(parse(text, { logLevel: "error" }));
    const current = config.contexts.find(({ name }) => name === config["current-context"])?.context;
    const cluster = clusterSchema.parse(config.clusters.find(({ name }) => name === current?.cluster)?.cluster);
    const user = userSchema.parse(config.users.find(({ name }) => name === current?.user)?.user);
    const ca = cluster["certificate-authority-data"];
    const credentials = { ca, cert: user["client-certificate-data"], key: user["client-key-data"] };
    return { server: cluster.server, servername: cluster["tls-server-name"], credentials };
  } catch {
    // The parser's own message would quote the file, keys included.
    throw refusal(
      "kubeconfig.invalid",
      "The kubeconfig's current context lacks an https server, or an embedded CA, client certificate or key.",
      "Give the gates the kubeconfig that the installer wrote.",
    );
  }
}
