import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "images", "list every image that the lab needs, to fill a mirror").perform(
    async (options: CommonOptions, run: Run) => {
      const { planFromFile } = await import("../../engine/lab/load.js");
      const { imagesOf } = await import("../../engine/lifecycle/images.js");
      const images = await imagesOf(planFromFile(options.file), run);
      const lines = images.map(({ image, mirror }) => (mirror ? `${image} ${mirror}` : image));
      return { json: { images }, text: lines.join("\n") };
    },
  );
}
