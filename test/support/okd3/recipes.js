import { join } from "node:path";
import { osRelease } from "../packages/recipes.js";
import { filesIn } from "../small-cluster/image.js";
import { PREFIX } from "./ansible.js";

export const NODE_IMAGE = "okd3-centos-7";
export const SERVER_IMAGE = "okd3-server";
export const SERVER_ADDRESS = "10.31.1.2";

const KIT = "/usr/lib/okd3-image";
const kit = (...names) =>
  Object.fromEntries(
    Object.entries(filesIn(join(import.meta.dirname, "image"), KIT)).filter(([path]) =>
      names.some((name) => path === `${KIT}/${name}`),
    ),
  );

/** Debian 13, presenting itself as CentOS 7 with the distribution's Docker. */
export const nodeRecipe = (ansibleArchive) => ({
  name: NODE_IMAGE,
  packages: ["dnf", "rpm", "firewalld", "network-manager", "openssl"],
  remove: ["ufw"],
  files: {
    ...kit("make-centos.sh", "make-rpm.sh"),
    [`${KIT}/ansible.tar.gz`]: { content: ansibleArchive },
    "/usr/lib/os-release": osRelease("centos", "7", "CentOS Linux 7 (Core)"),
  },
  script: `${KIT}/make-centos.sh ${PREFIX}`,
});

/** The repositories, downloads and registry that an install needs. */
export const serverRecipe = () => ({
  name: SERVER_IMAGE,
  packages: ["nginx-light", "docker-registry", "busybox-static", "openssl", "gpg", "gpg-agent", "rpm", "createrepo-c"],
  files: kit("make-repositories.sh", "make-registry.sh", "make-rpm.sh"),
  script: `${KIT}/make-repositories.sh ${PREFIX}; ${KIT}/make-registry.sh ${SERVER_ADDRESS}`,
});
