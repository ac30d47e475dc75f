import type { Registration } from "../engine/contracts/addons.js";
import type { CheckResult } from "../engine/contracts/check.js";
import type { Machine } from "../engine/contracts/host.js";
import type { NetworkPlan, NodePlan, Plan } from "../engine/contracts/plan.js";
import type { Endpoints, LabLabels, Site } from "../engine/contracts/target.js";

interface OnFleet {
  plan: Plan;
  machines: Machine[];
  endpoints: Endpoints;
}

/** A lab that has only Rancher's container has no kubeconfig. */
type WithAddons = OnFleet & { kubeconfig?: string; seed: string };

/** The inputs and outputs of each resource, shared by the components, the provider and the verbs. A stored format. */
export interface Shapes {
  scope: { inputs: { plan: Plan }; outputs: { mark: LabLabels; seed: string } };
  keys: { inputs: { plan: Plan }; outputs: { seed: string } };
  site: { inputs: { plan: Plan; mark: LabLabels; seed: string }; outputs: { site: Site } };
  /** `image` changes when the ISO is built again, and `user` is the account on its system. */
  media: {
    inputs: { plan: Plan; mark: LabLabels; seed: string; site: Site };
    outputs: { identity: string; booting: { image: string; user: string } };
  };
  mediaRemoval: { inputs: { target: Plan["target"]; mark: LabLabels; image: string }; outputs: object };
  machine: {
    inputs: {
      target: Plan["target"];
      node: NodePlan;
      os: string;
      network: NetworkPlan;
      mark: LabLabels;
      seed: string;
      site: Site;
      media?: { image: string; user: string };
    };
    outputs: { machine: Machine };
  };
  /** `instances` makes it follow a machine that is rebuilt. */
  placement: { inputs: { plan: Plan; mark: LabLabels; instances: (string | undefined)[] }; outputs: object };
  nodeSetup: { inputs: { plan: Plan; machines: Machine[] }; outputs: { prepared: Machine[]; seed: string } };
  identity: { inputs: { plan: Plan }; outputs: { identity: string } };
  footprint: { inputs: OnFleet & { identity: string }; outputs: object };
  installation: {
    inputs: OnFleet & { identity: string };
    outputs: { state: string; kubeconfig: string; pinned?: Machine[] };
  };
  /** `objects` holds their paths in the API. */
  services: { inputs: OnFleet & { kubeconfig: string }; outputs: { objects: string[]; isBuilt: boolean } };
  provisioning: { inputs: OnFleet & { kubeconfig?: string }; outputs: object };
  gates: { inputs: OnFleet & { kubeconfig: string; triggers: unknown }; outputs: { results: CheckResult[] } };
  addonFootprint: { inputs: WithAddons; outputs: object };
  /** `manifests` holds the digests of those that have been applied. */
  addons: { inputs: WithAddons; outputs: { manifests: string[]; results: CheckResult[] } };
  registration: {
    inputs: WithAddons & { kubeconfig: string };
    outputs: { registration: Registration; results: CheckResult[] };
  };
}

/** What the provider adds to every resource. */
export interface Bookkeeping {
  /** New each time the resource is created or updated. */
  revision: string;
  /** What the last refresh found to differ. */
  drift: string[];
}

export type Inputs<Kind extends keyof Shapes> = Shapes[Kind]["inputs"];
export type Outputs<Kind extends keyof Shapes> = Shapes[Kind]["outputs"];
export type State<Kind extends keyof Shapes> = Inputs<Kind> & Outputs<Kind> & Bookkeeping;

/** Each resource's own outputs, and whether each is secret. */
export const OUTPUTS: { [Kind in keyof Shapes]: Record<keyof Outputs<Kind>, "secret" | "plain"> } = {
  scope: { mark: "plain", seed: "secret" },
  keys: { seed: "secret" },
  site: { site: "secret" },
  media: { identity: "secret", booting: "plain" },
  mediaRemoval: {},
  machine: { machine: "secret" },
  placement: {},
  nodeSetup: { prepared: "secret", seed: "secret" },
  identity: { identity: "secret" },
  footprint: {},
  installation: { state: "secret", kubeconfig: "secret", pinned: "secret" },
  services: { objects: "plain", isBuilt: "plain" },
  provisioning: {},
  gates: { results: "plain" },
  addonFootprint: {},
  addons: { manifests: "plain", results: "plain" },
  registration: { registration: "secret", results: "plain" },
};
