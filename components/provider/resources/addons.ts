import { applyAddons } from "../../../engine/addons/index.js";
import type { ResourceType } from "../resource-type.js";

/** It reads the user's files and the cluster, which no input describes, so it runs at every update. */
export const addons: ResourceType<"addons"> = {
  apply: (inputs, previous, call) => applyAddons(inputs, previous?.manifests ?? [], call),
  updates: () => "always",
};
