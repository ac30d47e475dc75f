import Docker from "dockerode";
import { putFiles, removeContainer } from "../docker.js";

const SECCOMP = "seccomp=";
const FOLDER = "/profile";
const FILE = "/seccomp.json";

/** Podman's copy of Docker's API, where it reads a request differently. */
export class Podman extends Docker {
  override async createContainer(options: Docker.ContainerCreateOptions): Promise<Docker.Container> {
    const { SecurityOpt: security = [] } = (options.HostConfig ?? {}) as { SecurityOpt?: string[] };
    const profile = security.find((option) => option.startsWith(SECCOMP));
    if (!profile) return super.createContainer(options);

    // It takes a profile only as a path on its own machine, which may be a VM. It reads the file once, on creating.
    const name = `${options.name}_profile`;
    await removeContainer(this.getContainer(name));
    const holder = await super.createContainer({
      name,
      Image: options.Image,
      Cmd: ["true"],
      Labels: options.Labels,
      Volumes: { [FOLDER]: {} },
      HostConfig: { NetworkMode: "none" },
    });
    try {
      await putFiles(holder, [{ path: FILE, content: profile.slice(SECCOMP.length) }], FOLDER);
      const volume = (await holder.inspect()).Mounts.find(({ Destination }) => Destination === FOLDER);
      const SecurityOpt = [
        ...security.filter((option) => option !== profile),
        `${SECCOMP}${volume?.Source}${FILE}`,
        // In the place of `MaskedPaths` and `ReadonlyPaths`, which it ignores.
        "unmask=ALL",
      ];
      return await super.createContainer({ ...options, HostConfig: { ...options.HostConfig, SecurityOpt } });
    } finally {
      await removeContainer(holder);
    }
  }
}
