export { ensureRelease as default } from "./release.js";
