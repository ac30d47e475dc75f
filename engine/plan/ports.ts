import { uniqBy } from "es-toolkit/array";
import type { Settings } from "../contracts/description.js";
import type { PortRule } from "../contracts/plan.js";
import type { Draft } from "../spec/draft.js";
import { toOpening } from "../spec/units.js";

export function planPorts(draft: Draft, settings: Settings): PortRule[] {
  const openings = (draft.firewall?.open ?? []).flatMap((text) => toOpening(text) ?? []);
  return [
    { protocol: "tcp", port: 22, on: ["nodes"], from: ["anywhere"], purpose: "SSH" },
    ...(draft.distro.kubernetes?.ports(settings) ?? []),
    ...uniqBy(openings, (opening) => JSON.stringify(opening)).map((opening): PortRule => ({
      ...opening,
      on: ["nodes"],
      from: ["anywhere"],
      purpose: "firewall.open",
    })),
  ];
}
