import { deriveImage } from "../guests.js";
import { ansibleArchive } from "./ansible.js";
import { nodeRecipe, serverRecipe } from "./recipes.js";

export default async function setUp(context) {
  await Promise.all([
    ansibleArchive(context).then((archive) => deriveImage(nodeRecipe(archive), context)),
    deriveImage(serverRecipe(), context),
  ]);
}
