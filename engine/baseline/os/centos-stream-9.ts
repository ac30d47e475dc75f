import { baseAndAppStream, redhatFamily } from "./redhat-family.js";

export const centosStream9 = redhatFamily({
  name: "centos-stream-9",
  id: "centos",
  version: "9",
  stockFiles: ["centos.repo", "centos-*.repo"],
  repositories: baseAndAppStream("9-stream"),
  key: "RPM-GPG-KEY-centosofficial",
});
