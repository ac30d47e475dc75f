import { deriveImage } from "../guests.js";
import { rocky, server, stockUbuntu, ubuntu } from "./recipes.js";

export default async function () {
  for (const recipe of [rocky, ubuntu, stockUbuntu, server]) await deriveImage(recipe);
}
