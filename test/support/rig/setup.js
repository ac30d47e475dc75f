import { deriveImage } from "../guests.js";

export default async function setup(context) {
  const changes = {
    packages: ["tree"],
    remove: ["nano"],
    files: { "/usr/local/bin/greet": { content: '#!/bin/sh\necho "$1 $(cat)"\n', mode: 0o755 } },
    script: "echo world | greet hello >/etc/greeting",
  };
  await deriveImage({ name: "rig", ...changes }, context);
}
