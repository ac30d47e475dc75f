export const PREFIX = "/usr/local";
export const PROGRAM = `${PREFIX}/bin/rke2`;
export const SETTINGS = "/etc/rancher/rke2";
export const DATA = "/var/lib/rancher/rke2";
export const TLS = `${DATA}/server/tls`;
export const IMAGES = `${DATA}/agent/images`;

/** Ours, on every node that the install may touch, for root alone. */
export const HOME = "/var/lib/labwright/rke2";
export const OWNER_FILE = `${HOME}/owner`;
export const RECORD = `${HOME}/node.json`;
/** The checksums of the files that the node was last started with. */
export const WRITTEN = `${HOME}/written.sha256`;
