import { deriveImage } from "../guests.js";
import { ensureSimulator } from "./build.js";
import { TEMPLATE_IMAGE } from "./image.js";

export default async function setUp(context) {
  await Promise.all([ensureSimulator(context), deriveImage(TEMPLATE_IMAGE, context)]);
}
