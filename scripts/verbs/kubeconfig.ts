import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "kubeconfig", "print the cluster's kubeconfig, which holds an administrator's key")
    .option("--path", "print only the path of a file that holds it")
    .perform(async (options: CommonOptions & { path?: boolean }, run: Run) => {
      const { requireCluster, runningLab } = await import("../../stacks/running-lab.js");
      const { writeKubeconfig } = await import("../../stacks/kubeconfig-file.js");
      const { plan, kubeconfig } = requireCluster(await runningLab(options.file, run));
      const path = writeKubeconfig(plan.name, kubeconfig);
      return options.path ? { json: { path }, text: path } : { json: { path, kubeconfig }, text: kubeconfig };
    });
}
