// The provider's package schema, from which Pulumi and its tools learn each resource's properties and secrets.
import { OUTPUTS, type Bookkeeping, type Inputs, type Outputs } from "../resource-shapes.js";
import { TYPES, type ResourceKind } from "../resource-types.js";

type InputName = { [Kind in ResourceKind]: keyof Inputs<Kind> }[ResourceKind];
type OutputName = { [Kind in ResourceKind]: keyof Outputs<Kind> }[ResourceKind];

const ANY = { $ref: "pulumi.json#/Any" };
const text = (description: string): object => ({ type: "string", description });
const map = (description: string): object => ({ type: "object", additionalProperties: ANY, description });
const list = (description: string): object => ({ type: "array", items: ANY, description });
const secret = (property: object): object => ({ ...property, secret: true });

const PROPERTIES: Record<InputName | OutputName | keyof Bookkeeping, object> = {
  plan: map("The lab's plan, as `labwright plan --json` prints it."),
  target: map("Where the machines come from."),
  node: map("The node's name, addresses, roles and size."),
  os: text("The operating system."),
  network: map("The addresses, names and time servers."),
  mark: map("The labels that everything of the lab carries."),
  media: map("The ISO that the machine boots."),
  booting: map("The ISO, and the account on its system."),
  image: text("Changes when the ISO is built again."),
  instances: list("The machines' instance IDs."),
  endpoints: map("Where the workstation reaches the API and ingress."),
  triggers: list("A change of these runs the gates again."),
  results: list("What each gate found."),
  manifests: list("The digests of the manifests that have been applied."),
  objects: list("The paths of the services' objects in the API."),
  isBuilt: { type: "boolean", description: "The services' programs were built here, since no registry answered." },
  revision: text("New each time the resource is created or updated."),
  drift: list("What the last refresh found to differ."),
  seed: secret(text("The SSH keys are derived from it.")),
  site: secret(map("What the machines share, with the login of a bastion.")),
  machine: secret(map("The machine, with its login.")),
  machines: secret(list("The machines, with their logins.")),
  prepared: secret(list("The machines, logging in as the lab user.")),
  pinned: secret(list("The machines, with the host keys of the installed system.")),
  identity: secret(text("The cluster's CA and keys.")),
  state: secret(text("The installer's own state.")),
  kubeconfig: secret(text("An administrator's kubeconfig.")),
  registration: secret(map("The cluster's ID in Rancher, and the login there.")),
};

const ON_FLEET = ["plan", "machines", "endpoints"] as const;
const WITH_ADDONS = [...ON_FLEET, "kubeconfig", "seed"] as const;

const RESOURCES: { [Kind in ResourceKind]: [description: string, inputs: readonly (keyof Inputs<Kind>)[]] } = {
  scope: ["The lab's ID. Deleting it removes all that carries that ID.", ["plan"]],
  keys: ["The lab's keys, where another provider makes the machines.", ["plan"]],
  site: ["What the machines share, such as a network or a folder.", ["plan", "mark", "seed"]],
  media: ["The ISO that installs the machines.", ["plan", "mark", "seed", "site"]],
  mediaRemoval: ["Ejects and deletes that ISO.", ["target", "mark", "image"]],
  machine: ["One VM, guest or host.", ["target", "node", "os", "network", "mark", "seed", "site", "media"]],
  placement: ["The machines' DRS rule and tags.", ["plan", "mark", "instances"]],
  nodeSetup: ["The baseline: hostnames, the lab user, Docker and the firewall.", ["plan", "machines"]],
  identity: ["The cluster's CA.", ["plan"]],
  footprint: ["Runs preflight. Deleting it cleans the nodes.", [...ON_FLEET, "identity"]],
  installation: ["The cluster.", [...ON_FLEET, "identity"]],
  services: ["Storage, metrics, NetworkPolicy and LoadBalancer.", [...ON_FLEET, "kubeconfig"]],
  provisioning: ["The nodes' tools, packages, files and scripts.", [...ON_FLEET, "kubeconfig"]],
  gates: ["The proof that the cluster is healthy.", [...ON_FLEET, "kubeconfig", "triggers"]],
  addonFootprint: ["Deleting it removes the add-ons.", WITH_ADDONS],
  addons: ["Rancher, charts and manifests.", WITH_ADDONS],
  registration: ["The cluster's place in a Rancher.", WITH_ADDONS],
};

export function packageSchema(version: string): string {
  const properties = (names: readonly string[]): object =>
    Object.fromEntries(names.map((name) => [name, PROPERTIES[name as InputName]]));
  const resources = (Object.keys(TYPES) as ResourceKind[]).map((kind) => {
    const [description, inputs] = RESOURCES[kind];
    const all = [...inputs, ...Object.keys(OUTPUTS[kind]), "revision", "drift"];
    return [TYPES[kind], { description, inputProperties: properties(inputs), properties: properties(all) }] as const;
  });
  const description = "The resources behind Labwright's components. Programs use the components.";
  return JSON.stringify({ name: "labwright", version, description, resources: Object.fromEntries(resources) });
}
