import { ensurePackages } from "../debian.js";

/** `load` asks this machine's Docker for an image. */
export default () => ensurePackages({ docker: "docker-cli" });
