import { makeLab } from "./lab.js";
import { expectExit } from "./local-lab.js";

/** A lab in a Pulumi project of its own, with a stack. `printed` collects the output of `pulumi` and `verb`. */
export async function makePulumiLab(file, env = {}) {
  const lab = await makeLab(file);
  expectExit(await lab.labwright(["init", "--pulumi"]));
  lab.installPackage();
  expectExit(await lab.pulumi(["stack", "init", "dev", "--non-interactive"]));
  const printed = [];
  const kept = (result) => (printed.push(result.all), result);
  const pulumi = async (...args) =>
    kept(await lab.pulumi([...args, "--yes", "--skip-preview", "--non-interactive"], { env }));
  return {
    ...lab,
    printed,
    secrets: env,
    up: () => pulumi("up"),
    destroy: () => pulumi("destroy"),
    verb: async (...args) => kept(await lab.labwright([...args, "--json"], { env: { ...lab.pulumiEnv, ...env } })),
    outputs: async () => expectExit(await lab.pulumi(["stack", "output", "--json", "--show-secrets"])).json,
  };
}
