// One process that is the provider of many stacks. It prints its port, and then each stack's name once it serves that.
// Each line of its input announces a stack. See stacks/shared-provider.ts.
import { createInterface } from "node:readline";
import { main } from "@pulumi/pulumi/provider/server.js";
import { inPulumiRun, type PulumiRun } from "../../engine/lab/pulumi-run.js";
import { packageVersion } from "../../engine/workstation/paths.js";
import { EVENTS_VARIABLE, sendEvents } from "../event-channel.js";
import { endWithPulumi } from "./lifetime.js";
import { LabProvider } from "./provider.js";
import { RESOURCES } from "./resources/index.js";
import { packageSchema } from "./schema.js";

interface Served {
  run: PulumiRun;
  provider: LabProvider;
}

const version = packageVersion();
// A stack stays here once its work has ended, so that a late call is answered as interrupted.
const stacks = new Map<string, Served>();
const everyone = new Set<Served>();

const cancel = ({ run, provider }: Served): Promise<void> => inPulumiRun(run, () => provider.cancel());

function serve(stack: string, run: PulumiRun): void {
  const send = sendEvents(
    run.env[EVENTS_VARIABLE] ?? "",
    () => void cancel(served).finally(() => everyone.delete(served)),
  );
  const served = { run, provider: new LabProvider(version, RESOURCES, (_urn, event) => send(event)) };
  everyone.add(served);
  stacks.set(stack, served);
}

function on<T>(urn: string, call: (provider: LabProvider) => Promise<T>): Promise<T> {
  const served = stacks.get(/^urn:pulumi:(.*?)::/.exec(urn)?.[1] ?? "");
  if (!served) return Promise.reject(new Error(`This provider was not told of the stack of ${urn}.`));
  return inPulumiRun(served.run, () => call(served.provider));
}

for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);
// Pulumi's `cancel` does not say whose it is, so a stack's work ends only with its channel of events.
await main(
  {
    version,
    schema: packageSchema(version),
    diff: (id, urn, olds: object, news: object) => on(urn, (own) => own.diff(id, urn, { ...olds }, { ...news })),
    create: (urn, inputs: object) => on(urn, (own) => own.create(urn, { ...inputs })),
    update: (id, urn, olds: object, news: object) => on(urn, (own) => own.update(id, urn, { ...olds }, { ...news })),
    read: (id, urn, state: object) => on(urn, (own) => own.read(id, urn, { ...state })),
    delete: (id, urn, state: object) => on(urn, (own) => own.delete(id, urn, { ...state })),
  },
  [],
);
createInterface({ input: process.stdin }).on("line", (line) => {
  const { stack, ...run } = JSON.parse(line) as PulumiRun & { stack: string };
  serve(stack, run);
  console.log(stack);
});
await endWithPulumi(async () => void (await Promise.all([...everyone].map(cancel))));
