import { upOutcome } from "../up-outcome.js";
import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  const certificates = program.command("certificates").description("the cluster's certificates");
  defineVerb(certificates, "rotate", "issue them anew under the same CA, and prove the cluster healthy")
    .option("--service <name...>", "only those of these services, such as etcd or kubelet")
    .perform(async (options: CommonOptions & { service?: string[] }, run: Run) => {
      const { rotateCertificates } = await import("../../stacks/maintenance.js");
      return upOutcome(options, run, async (context) => {
        const lab = await rotateCertificates(options.file, options.service ?? [], context);
        return { ...lab, headline: `Rotated ${lab.rotated.join(", ")}.` };
      });
    });
}
