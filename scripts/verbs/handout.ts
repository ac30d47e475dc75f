import { describeHandout } from "../handout-text.js";
import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "handout", "write the cluster.yml and key for a cluster that is installed by hand").perform(
    async (options: CommonOptions, run: Run) => {
      const [{ handOut }, { runningLab }] = await Promise.all([
        import("../../stacks/handout.js"),
        import("../../stacks/running-lab.js"),
      ]);
      const handout = await handOut(options.file, await runningLab(options.file, run), run);
      return { json: { handout }, text: describeHandout(handout) };
    },
  );
}
