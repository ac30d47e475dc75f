import type { CauseSet } from "../../doctor/cause.js";

export const causes: CauseSet = {
  lacks: ["cluster.unfinished"],
  changes: {
    "identity.duplicate-hostname": {
      onlyWarns: true,
      note: "RKE names nodes by their address or by an override, so there it is a warning.",
    },
  },
  advice: {
    renewCertificates: "`rke cert rotate` on a cluster of your own",
    namesSetting: "authentication.sans",
    wipe: "`labwright repair --leftovers` backs it up and removes it",
    readLog: (service) => `On NODES, \`docker logs ${service}\` shows all of it`,
  },
};
