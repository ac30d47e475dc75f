import type { Context } from "../../contracts/events.js";
import { runScript } from "../../host/commands.js";
import type { Fleet } from "../../lab/lab.js";
import { removeFromNodes } from "../../lab/removal.js";
import { DATA, HOME, IMAGES, OWNER_FILE, PREFIX, SETTINGS, WRITTEN } from "./paths.js";

const UNINSTALL = `${PREFIX}/bin/rke2-uninstall.sh`;
const KEPT = `${HOME}/rke2-uninstall.sh`;

const SPARED = `${HOME}/spared`;

// Upstream's script deletes itself even when it fails, so a copy is kept for the next try.
const SCRIPT = `[ -e ${OWNER_FILE} ] || exit 0
if [ -x ${UNINSTALL} ]; then cp -p ${UNINSTALL} ${KEPT}; elif [ -x ${KEPT} ]; then cp -p ${KEPT} ${UNINSTALL}; fi
# It would also take the SELinux policy and its repository, which a node without internet access cannot get again.
mkdir -p ${SPARED}/bin && for program in yum semodule; do ln -sf /bin/true ${SPARED}/bin/$program; done
cp -p /etc/yum.repos.d/rancher-rke2*.repo ${SPARED} 2>/dev/null
if [ -x ${UNINSTALL} ]; then PATH=${SPARED}/bin:$PATH ${UNINSTALL} >&2 || exit; fi
cp -p ${SPARED}/*.repo /etc/yum.repos.d 2>/dev/null
[ ! -e ${WRITTEN} ] || cut -c 67- ${WRITTEN} | xargs rm -f
rm -rf ${IMAGES}
rmdir ${DATA}/agent ${DATA} ${SETTINGS} 2>/dev/null
if [ -e ${DATA} ]; then echo "${DATA} is still there." >&2; exit 1; fi
rm -rf ${HOME}`;

export function remove(fleet: Fleet, context: Context): Promise<void> {
  return removeFromNodes(fleet, context, (host, _node, signal) =>
    runScript(host, SCRIPT, [], { signal, timeoutSeconds: 600 }),
  );
}
