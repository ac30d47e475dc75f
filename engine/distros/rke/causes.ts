import type { CauseSet } from "../../doctor/cause.js";

export const causes: CauseSet = {
  lacks: ["cluster.unfinished"],
  namesNodes: true,
  changes: {
    "identity.duplicate-hostname": {
      note: "RKE gives the nodes names of its own. So on an RKE cluster that Labwright did not install it is a warning, unless two kubelets share a name.",
    },
  },
  advice: {
    renewCertificates: "`rke cert rotate` on a cluster of your own",
    namesSetting: "authentication.sans",
    wipe: "`labwright repair --leftovers` backs it up and removes it",
    readLog: (service) => `On NODES, \`docker logs ${service}\` shows all of it`,
  },
};
