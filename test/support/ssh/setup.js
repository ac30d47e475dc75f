import { deriveImage } from "../guests.js";

export default function setup(context) {
  return deriveImage({ name: "shells", packages: ["tcsh", "fish"] }, context);
}
