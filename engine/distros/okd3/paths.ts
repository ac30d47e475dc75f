export const MASTER = "/etc/origin/master";
export const ADMIN_KUBECONFIG = `${MASTER}/admin.kubeconfig`;
/** On every node that the install may touch. */
export const OWNER_FILE = "/var/lib/labwright/okd3-owner";

/** On the first master, for root alone. */
export const HOME = "/var/lib/labwright/okd3";
export const PLAYBOOKS = `${HOME}/openshift-ansible`;
export const INVENTORY = `${HOME}/inventory.yml`;
export const KEY_FILE = `${HOME}/ssh-key`;
export const KNOWN_HOSTS = `${HOME}/known_hosts`;
export const PROGRESS = `${HOME}/progress.json`;
