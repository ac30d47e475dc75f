import { randomUUID } from "node:crypto";
import type { provider } from "@pulumi/pulumi";
import { isEqual, mapValues, omit, omitBy } from "es-toolkit";
import { LabError, toLabError } from "../../engine/contracts/error.js";
import { warn, type LabEvent } from "../../engine/contracts/events.js";
import { redact } from "../../engine/workstation/secrets.js";
import { OUTPUTS } from "../resource-shapes.js";
import { TYPES, type ResourceKind } from "../resource-types.js";
import { holdsSecret, unwrapSecrets, wrapSecret } from "../secret-values.js";
import type { Call, ResourceType } from "./resource-type.js";
import { closeTargets } from "./targets.js";

type Properties = Record<string, unknown>;
type AnyResource = { [Kind in ResourceKind]: ResourceType<Kind> }[ResourceKind];
// The wire has no types, so from here a resource takes whatever Pulumi stored for it.
interface Untyped {
  apply(inputs: Properties, previous: Properties | undefined, call: Call): Promise<Properties>;
  inspect?(state: Properties, call: Call): Promise<string[] | undefined>;
  remove?(state: Properties, call: Call): Promise<void>;
  updates?(inputs: Properties): "always" | "never" | undefined;
  replaces?(old: Properties, inputs: Properties): string[];
  reviewChange?(old: Properties, inputs: Properties, call: Call): void | Promise<void>;
}

// What a value that is not known yet looks like in a preview.
const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

/** Speaks Pulumi's protocol for the resource types: secrets, unknown values, drift, errors and cancellation. */
export class LabProvider implements provider.Provider {
  private readonly stopping = new AbortController();
  private readonly calls = new Set<Promise<unknown>>();
  private cancelled?: Promise<void>;

  constructor(
    readonly version: string,
    private readonly resources: Record<ResourceKind, AnyResource>,
    private readonly listen: (urn: string, event: LabEvent) => void,
  ) {}

  diff(_id: string, urn: string, olds: Properties, news: Properties): Promise<provider.DiffResult> {
    return this.serve(urn, async (resource, kind, call) => {
      const old = open(olds);
      const inputs = open(news);
      const known = omitBy(inputs, (value) => JSON.stringify(value).includes(UNKNOWN)) as Properties;
      await resource.reviewChange?.(old, known, call);
      const replaces = resource.replaces?.(old, known) ?? [];
      const oldInputs = omit(old, [...Object.keys(OUTPUTS[kind]), "revision", "drift"]);
      const differs = !isEqual(oldInputs, inputs) || (old.drift as string[]).length > 0;
      const rule = resource.updates?.(known);
      // Two machines cannot hold one name and address at once.
      return { changes: rule ? rule === "always" : differs, replaces, deleteBeforeReplace: true };
    });
  }

  async create(urn: string, inputs: Properties): Promise<provider.CreateResult> {
    return { id: randomUUID(), outs: await this.apply(urn, inputs) };
  }

  async update(_id: string, urn: string, olds: Properties, news: Properties): Promise<provider.UpdateResult> {
    return { outs: await this.apply(urn, news, open(olds)) };
  }

  read(id: string, urn: string, state: Properties): Promise<provider.ReadResult> {
    return this.serve(urn, async (resource, _kind, call) => {
      const drift = resource.inspect
        ? await resource.inspect(open(state), call).catch((error) => unseen(error, call))
        : [];
      return drift ? { id, props: { ...state, drift: drift.map(redact) } } : {};
    });
  }

  delete(_id: string, urn: string, state: Properties): Promise<void> {
    return this.serve(urn, async (resource, _kind, call) => resource.remove?.(open(state), call));
  }

  /**
   * Pulumi calls this on Ctrl-C, and again at the end of every run. So does the end of the verb, or of Pulumi. All wait
   * for the same logout, since the process may be killed as soon as one of them returns.
   */
  cancel(): Promise<void> {
    this.stopping.abort();
    return (this.cancelled ??= Promise.allSettled(this.calls).then(closeTargets));
  }

  private apply(urn: string, inputs: Properties, previous?: Properties): Promise<Properties> {
    return this.serve(urn, async (resource, kind, call) => {
      const outputs = await resource.apply(open(inputs), previous, call);
      const secrecy: Record<string, string> = OUTPUTS[kind];
      const sealed = mapValues(outputs, (value, key) => (secrecy[key] === "secret" ? wrapSecret(value) : value));
      const kept = mapValues(inputs, (value) => (holdsSecret(value) ? wrapSecret(unwrapSecrets(value)) : value));
      // Through JSON, because one `undefined` would fail the call after its work is done.
      return JSON.parse(JSON.stringify({ ...kept, ...sealed, revision: randomUUID(), drift: [] })) as Properties;
    });
  }

  private async serve<T>(
    urn: string,
    work: (resource: Untyped, kind: ResourceKind, call: Call) => Promise<T>,
  ): Promise<T> {
    const call: Call = { urn, signal: this.stopping.signal, emit: (event) => this.listen(urn, event) };
    const running = (async () => {
      call.signal.throwIfAborted();
      const kind = kindOf(urn);
      return work(this.resources[kind] as unknown as Untyped, kind, call);
    })();
    this.calls.add(running);
    try {
      return await running;
    } catch (cause) {
      const { fields } = toLabError(cause);
      const debug = process.env.LABWRIGHT_DEBUG && cause instanceof Error ? `\n${cause.stack}` : "";
      const error = { ...fields, message: redact(fields.message + debug), fix: redact(fields.fix) };
      call.emit({ type: "error", error });
      throw Object.assign(new Error(`${error.message}\nFix: ${error.fix}`), { stack: "" });
    } finally {
      this.calls.delete(running);
    }
  }
}

/**
 * A refresh has only the stored settings, which may be stale, as after vCenter's certificate was renewed. Failing it
 * would keep the update that brings the new ones from ever running.
 */
function unseen(error: unknown, call: Call): string[] {
  call.signal.throwIfAborted();
  if (!(error instanceof LabError)) throw error;
  warn(call, `Kept as last seen: ${error.message}`);
  return [`could not be inspected: ${error.message}`];
}

function open(properties: Properties): Properties {
  return unwrapSecrets(properties) as Properties;
}

function kindOf(urn: string): ResourceKind {
  const type = urn.split("::")[2]?.split("$").at(-1);
  const kind = (Object.keys(TYPES) as ResourceKind[]).find((candidate) => TYPES[candidate] === type);
  if (!kind) throw new Error(`This version of Labwright has no resource type ${type}.`);
  return kind;
}
