import type { Secret } from "../../contracts/secret.js";

export interface BastionSettings {
  address: string;
  port?: number;
  user: string;
  keyFile?: string;
  passphrase?: Secret;
  hostKey?: string;
}

export interface VsphereSettings {
  /** A host, or `host:port`. */
  server: string;
  user: string;
  password: Secret;
  thumbprint?: string;
  caFile?: string;
  datacenter: string;
  cluster: string;
  pool?: string;
  datastore: string;
  network: string;
  /** A path below the datacenter's folder of VMs. */
  folder?: string;
  template: string;
  /** Unset, clones are linked, except for a node that needs a larger disk than the template has. */
  clone?: "linked" | "full";
  /** Too little free memory is a warning, not a failure. */
  overcommit?: boolean;
  bootTimeoutSeconds?: number;
  bastion?: BastionSettings;
}
