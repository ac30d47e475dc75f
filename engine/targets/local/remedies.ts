// What the user types to give the engine what it lacks. Labwright itself changes no setting of the machine.

/** Where the engine's kernel is. `linux` and `wsl` are this machine, and `other` is some VM. */
export type System = "linux" | "wsl" | "docker-desktop" | "docker-desktop-wsl" | "podman-machine" | "colima" | "other";

const WSL_CONFIG = "under `[wsl2]` in %UserProfile%\\.wslconfig, then run `wsl --shutdown`";

export function isThisMachine(system: System): boolean {
  return system === "linux" || system === "wsl";
}

export function loadModule(system: System, module: string): string {
  return onEngine(system, `modprobe ${module}`, { file: `/etc/modules-load.d/${module}.conf`, line: module });
}

export function raiseInotify(system: System, instances: number): string {
  const setting = `fs.inotify.max_user_instances=${instances}`;
  return onEngine(system, `sysctl -w ${setting}`, { file: "/etc/sysctl.d/90-inotify.conf", line: setting });
}

/** `controllers` are the missing ones, if that is the trouble. */
export function repairCgroups(system: System, controllers: string[]): string {
  if (system === "wsl" || system === "docker-desktop-wsl")
    return `Put \`kernelCommandLine = cgroup_no_v1=all\` ${WSL_CONFIG}.`;
  if (system === "docker-desktop") return "Update Docker Desktop: `docker desktop update`.";
  const options = ["systemd.unified_cgroup_hierarchy=1", ...controllers.map((name) => `cgroup_enable=${name}`)];
  return `Add \`${options.join(" ")}\` to the kernel's command line on ${machineOf(system)}, and restart it. The line is in /etc/default/grub (then run \`sudo update-grub\`), or in /boot/firmware/cmdline.txt on a Raspberry Pi.`;
}

/** The start of a sentence. */
export function addMemory(system: System, gib: number): string {
  switch (system) {
    case "linux":
      return "Close other programs";
    case "wsl":
    case "docker-desktop-wsl":
      return `Put \`memory=${gib}GB\` ${WSL_CONFIG}`;
    case "docker-desktop":
      return `Give Docker Desktop ${gib} GB under Settings, Resources`;
    case "podman-machine":
      return `Run \`podman machine stop\`, \`podman machine set --memory ${gib * 1024}\` and \`podman machine start\``;
    case "colima":
      return `Run \`colima stop\` and \`colima start --memory ${gib}\``;
    case "other":
      return `Give ${machineOf(system)} ${gib} GiB`;
  }
}

export function addDisk(system: System): string {
  const program = system === "podman-machine" ? "podman" : "docker";
  const more: Partial<Record<System, string>> = {
    "docker-desktop": " Or raise the disk limit under Settings, Resources.",
    "podman-machine": " Or stop the machine, and run `podman machine set --disk-size GIB`.",
    colima: " Or run `colima stop` and `colima start --disk GIB`.",
  };
  return `See what takes the room with \`${program} system df\`, and remove unused images with \`${program} image prune --all\`.${more[system] ?? ""}`;
}

function onEngine(system: System, command: string, kept: { file: string; line: string }): string {
  const keep = `To keep it after a restart: \`echo ${kept.line} | sudo tee ${kept.file}\`.`;
  const again = "It lasts until the engine's machine restarts.";
  switch (system) {
    case "linux":
    case "wsl":
      return `Run \`sudo ${command}\`. ${keep}`;
    case "docker-desktop":
      return `Run \`docker run --rm --privileged --pid=host debian:13 nsenter -t 1 -m ${command}\`. ${again}`;
    case "docker-desktop-wsl":
      return `Run \`wsl.exe -d docker-desktop -u root ${command}\`. ${again}`;
    case "podman-machine":
      return `Run \`podman machine ssh "sudo ${command}"\`. ${again}`;
    case "colima":
      return `Run \`colima ssh -- sudo ${command}\`. ${again}`;
    case "other":
      return `On ${machineOf(system)}, run \`sudo ${command}\`. ${keep}`;
  }
}

function machineOf(system: System): string {
  return isThisMachine(system) ? "this machine" : "the machine that runs the engine";
}
