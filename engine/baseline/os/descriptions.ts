import { range } from "es-toolkit/math";
import type { SystemDescription } from "../../contracts/description.js";

/** The series of docker-ce, each with the first and last patch that Docker packaged. */
const DOCKER_CE_SERIES: [series: string, first: number, last: number][] = [
  ["19.03", 0, 15],
  ["20.10", 0, 24],
  ["23.0", 0, 6],
  ["24.0", 0, 9],
  ["25.0", 0, 5],
  ["26.0", 0, 2],
  ["26.1", 0, 4],
  ["27.0", 1, 3],
  ["27.1", 0, 2],
  ["27.2", 0, 1],
  ["27.3", 0, 1],
  ["27.4", 0, 1],
  ["27.5", 0, 1],
  ["28.0", 0, 4],
  ["28.1", 0, 1],
  ["28.2", 0, 2],
  ["28.3", 0, 3],
];

const DOCKER_CE = DOCKER_CE_SERIES.flatMap(([series, first, last]) =>
  range(first, last + 1).map((patch) => `${series}.${patch}`),
);

function dockerCe(oldest: string, newest?: string): string[] {
  return DOCKER_CE.slice(DOCKER_CE.indexOf(oldest), newest ? DOCKER_CE.indexOf(newest) + 1 : undefined);
}

export const systems: SystemDescription[] = [
  { name: "ubuntu-22.04", docker: dockerCe("20.10.13") },
  { name: "ubuntu-24.04", docker: dockerCe("26.0.0") },
  // The first is CentOS's own docker.
  { name: "centos-7", docker: ["1.13.1", ...dockerCe("19.03.0", "26.1.4")] },
  { name: "centos-stream-9", docker: dockerCe("20.10.15") },
  { name: "rocky-9", docker: dockerCe("20.10.15") },
  { name: "alma-9", docker: dockerCe("20.10.15") },
  // Debian's own docker.io.
  { name: "debian-13", docker: ["26.1.5"] },
  // CentOS Stream CoreOS, which OKD's ISO installs.
  { name: "scos", docker: [] },
];
