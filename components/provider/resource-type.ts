import type { Context } from "../../engine/contracts/events.js";
import type { Inputs, Outputs, State } from "../resource-shapes.js";
import type { ResourceKind } from "../resource-types.js";

export interface Call extends Context {
  urn: string;
}

/** A resource, with secrets, unknown values and bookkeeping left to the provider. */
export interface ResourceType<Kind extends ResourceKind> {
  /** Creates or updates. Safe to kill and to repeat. */
  apply(inputs: Inputs<Kind>, previous: State<Kind> | undefined, call: Call): Promise<Outputs<Kind>>;
  /** What differs from the state, a phrase each; undefined if the resource is gone. */
  inspect?(state: State<Kind>, call: Call): Promise<string[] | undefined>;
  remove?(state: State<Kind>, call: Call): Promise<void>;
  /** Overrules the comparison of inputs. The next three are asked only about inputs that are known. */
  updates?(inputs: Partial<Inputs<Kind>>): "always" | "never" | undefined;
  /** The inputs whose change means a new resource. */
  replaces?(old: State<Kind>, inputs: Partial<Inputs<Kind>>): (keyof Inputs<Kind>)[];
  /** Throws if the change cannot be made at all, and warns of what it costs. Also in a preview. */
  reviewChange?(old: State<Kind>, inputs: Partial<Inputs<Kind>>, call: Call): void | Promise<void>;
}
