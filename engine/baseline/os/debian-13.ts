import { debianFamily } from "./debian-family.js";
import type { System } from "./system.js";

export const debian13: System = {
  // Security updates are an archive of their own, which a mirror of the main one lacks.
  ...debianFamily({
    id: "debian",
    version: "13",
    codename: "trixie",
    suites: ["trixie", "trixie-updates"],
    components: "main",
  }),
  ownDocker: { version: "26.1.5", packages: ["docker.io", "docker-cli"] },
};
