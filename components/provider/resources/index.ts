import { addonFootprint, addons, registration } from "./addons.js";
import { gates } from "./gates.js";
import { footprint, identity, installation } from "./installation.js";
import { machine, placement } from "./machine.js";
import { media, mediaRemoval } from "./media.js";
import { nodeSetup } from "./node-setup.js";
import { keys, scope, site } from "./scope.js";
import { provisioning, services } from "./services.js";

export const RESOURCES = {
  scope,
  keys,
  site,
  media,
  mediaRemoval,
  machine,
  placement,
  nodeSetup,
  identity,
  footprint,
  installation,
  services,
  provisioning,
  gates,
  addonFootprint,
  addons,
  registration,
};
