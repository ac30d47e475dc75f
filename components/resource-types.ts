/** These tokens are stored in users' state: renaming one needs an alias. */
export const TYPES = {
  scope: "labwright:index:Scope",
  keys: "labwright:index:Keys",
  site: "labwright:index:Site",
  media: "labwright:index:BootMedia",
  mediaRemoval: "labwright:index:BootMediaRemoval",
  machine: "labwright:index:Machine",
  placement: "labwright:index:Placement",
  nodeSetup: "labwright:index:NodeSetup",
  identity: "labwright:index:ClusterIdentity",
  footprint: "labwright:index:ClusterFootprint",
  installation: "labwright:index:Installation",
  services: "labwright:index:ServiceSet",
  provisioning: "labwright:index:Provisioning",
  gates: "labwright:index:Gates",
  addonFootprint: "labwright:index:AddonFootprint",
  addons: "labwright:index:AddonSet",
  registration: "labwright:index:Registration",
} as const;

export type ResourceKind = keyof typeof TYPES;
