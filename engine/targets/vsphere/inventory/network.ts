import { read, readAll, type Vcenter } from "../client/properties.js";
import { typed } from "../client/schema.js";
import type { Ref, XmlNode } from "../client/xml.js";
import type { Findings } from "../findings.js";
import type { Cluster } from "./compute.js";
import type { Datacenter } from "./datacenter.js";
import { listEntities, matches, pick, withoutFolders, type Entity } from "./lookup.js";

const PORT_GROUP = "DistributedVirtualPortgroup";

export interface Network {
  ref: Ref;
  name: string;
  /** What puts a network adapter on it. */
  backing: XmlNode;
  /** Whether an adapter's backing, as vCenter reports it, is on this network. */
  holds(backing: XmlNode): boolean;
}

type Attachment = Pick<Network, "backing" | "holds">;

export async function findNetwork(
  vcenter: Vcenter,
  { datacenter, cluster }: { datacenter: Datacenter; cluster?: Cluster },
  text: string,
  findings: Findings,
): Promise<Network | undefined> {
  const all = withoutFolders(await listEntities(vcenter, datacenter.networkFolder, ["Network"]));
  // Names repeat from switch to switch, so the cluster's own networks come first.
  const near = all.filter(({ ref }) => cluster?.hosts.some((host) => host.reaches.includes(ref.id)));
  const query = { setting: "network", noun: "network", text, where: `in ${datacenter.name}` };
  const entity = pick(matches(near, text).length > 0 ? near : all, query, findings);
  if (!entity) return undefined;
  const attachment =
    entity.ref.type === PORT_GROUP
      ? await distributed(vcenter, entity, findings)
      : entity.ref.type === "OpaqueNetwork"
        ? await opaque(vcenter, entity, all)
        : await standard(vcenter, entity);
  return attachment && { ref: entity.ref, name: entity.name, ...attachment };
}

async function standard(vcenter: Vcenter, { ref }: Entity): Promise<Attachment> {
  const deviceName = (await read(vcenter, ref, ["name"]))?.text("name") ?? "";
  return {
    backing: typed("VirtualEthernetCardNetworkBackingInfo", { deviceName, network: ref }),
    holds: (backing) => backing.ref("network")?.id === ref.id || backing.text("deviceName") === deviceName,
  };
}

/** NSX segments on a distributed switch are port groups too. */
async function distributed(vcenter: Vcenter, entity: Entity, findings: Findings): Promise<Attachment | undefined> {
  const group = await read(vcenter, entity.ref, ["key", "config.distributedVirtualSwitch"]);
  const switchRef = group?.ref("config.distributedVirtualSwitch");
  const switchUuid = switchRef && (await read(vcenter, switchRef, ["uuid"]))?.text("uuid");
  if (!group || !switchUuid) {
    const message = `The user cannot read the distributed switch of "${entity.name}".`;
    return findings.fail("privileges", "target.network", message, "Have it given the Read-only role on that switch.");
  }
  const portgroupKey = group.text("key");
  return {
    backing: typed("VirtualEthernetCardDistributedVirtualPortBackingInfo", { port: { switchUuid, portgroupKey } }),
    holds: (backing) => backing.text("port", "portgroupKey") === portgroupKey,
  };
}

/** vCenter may attach the adapter to a port group that stands for the same NSX switch. */
async function opaque(vcenter: Vcenter, { ref }: Entity, all: Entity[]): Promise<Attachment> {
  const summary = (await read(vcenter, ref, ["summary"]))?.get("summary");
  const opaqueNetworkId = summary?.text("opaqueNetworkId") ?? "";
  const opaqueNetworkType = summary?.text("opaqueNetworkType") ?? "";
  const groups = all.map((entity) => entity.ref).filter(({ type }) => type === PORT_GROUP);
  const twins = (await readAll(vcenter, groups, ["key", "config.logicalSwitchUuid"]))
    .filter((group) => group.text("config.logicalSwitchUuid") === opaqueNetworkId)
    .map((group) => group.text("key"));
  return {
    backing: typed("VirtualEthernetCardOpaqueNetworkBackingInfo", { opaqueNetworkId, opaqueNetworkType }),
    holds: (backing) =>
      backing.text("opaqueNetworkId") === opaqueNetworkId || twins.includes(backing.text("port", "portgroupKey")),
  };
}
