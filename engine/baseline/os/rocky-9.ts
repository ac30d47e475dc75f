import { baseAndAppStream, redhatFamily } from "./redhat-family.js";

export const rocky9 = redhatFamily({
  name: "rocky-9",
  id: "rocky",
  version: "9",
  stockFiles: ["rocky.repo", "rocky-*.repo"],
  repositories: baseAndAppStream("9"),
  key: "RPM-GPG-KEY-Rocky-9",
});
