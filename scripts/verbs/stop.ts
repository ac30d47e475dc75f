import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "stop", "shut the machines down, etcd's last").perform(
    async (options: CommonOptions, run: Run) => {
      const { stop } = await import("../../stacks/power.js");
      const stopped = await stop(options.file, run);
      const text = `The lab ${stopped.name} is stopped. Next: labwright start`;
      return { json: { ...stopped, timings: run.timings() }, text };
    },
  );
}
