import { defineVerb, Verb, type CommonOptions, type Run } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "load", "make images of this machine usable by pods on every node")
    .argument("<images...>", "the name of an image in Docker or Podman here, or an archive from `docker save`")
    .perform(async (sources: string[], options: CommonOptions, run: Run) => {
      const { runningLab } = await import("../../stacks/running-lab.js");
      const [lab, { loadImages }] = await Promise.all([
        runningLab(options.file, run),
        import("../../engine/access/load.js"),
      ]);
      const { images, nodes } = await loadImages(lab, sources, run);
      const hint = images.some((name) => name.endsWith(":latest"))
        ? "\nKubernetes pulls the tag latest anew each time. Set `imagePullPolicy: IfNotPresent`, or use another tag."
        : "";
      return { json: { images, nodes }, text: `Every node has ${images.join(", ") || "it"}.${hint}` };
    });
}
