import { readFileSync } from "node:fs";
import { join } from "node:path";
import { imageOf } from "../../../dist/engine/services/plan.js";
import { expectExit } from "../local-lab.js";

const BUILD = `set -e; cat >/tmp/kube-vip; chmod 755 /tmp/kube-vip
made=$(docker create "$(docker inspect -f '{{.Config.Image}}' kubelet)" true); docker cp -q /tmp/kube-vip $made:/kube-vip
docker commit -c 'ENTRYPOINT ["/kube-vip"]' $made "$0" >/dev/null; docker rm $made >/dev/null; docker save "$0"`;

/** Writes the stand-in's archive, under the real image's name. */
export async function makeKubeVip(lab, file) {
  const input = readFileSync(join(import.meta.dirname, "kube-vip.sh"));
  const command = ["exec", "1", "--", "sh", "-c", BUILD, imageOf({}, "addresses")];
  expectExit(await lab.labwright(command, { input, stdout: { file }, buffer: { stdout: false }, all: false }));
}
