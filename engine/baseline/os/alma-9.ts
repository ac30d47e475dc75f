import { baseAndAppStream, redhatFamily } from "./redhat-family.js";

export const alma9 = redhatFamily({
  name: "alma-9",
  id: "almalinux",
  version: "9",
  stockFiles: ["almalinux.repo", "almalinux-*.repo"],
  repositories: baseAndAppStream("9"),
  key: "RPM-GPG-KEY-AlmaLinux-9",
});
