import { Readable } from "node:stream";
import { LabError } from "../../../contracts/error.js";
import { progress } from "../../../contracts/events.js";
import { patience } from "../../../workstation/patience.js";
import { Fault, vsphereError } from "../client/faults.js";
import { send } from "../client/http.js";
import { read, type Vcenter } from "../client/properties.js";
import { poll } from "../client/tasks.js";
import { TrustingAgent, type Trust } from "../client/trust.js";
import type { Ref, XmlNode } from "../client/xml.js";
import { requireMember } from "./ova.js";

const READY_SECONDS = 600;
// A lease that hears nothing for some minutes expires, and takes the VM with it.
const RENEW_MS = 5000;

interface Cargo {
  file: string;
  items: XmlNode[];
  /** In the host, if the lease names no thumbprint. */
  trust: Trust;
}

/** Sends the OVA's files under an import lease, and returns the VM. On failure, vCenter removes the VM. */
export async function fulfilLease(vcenter: Vcenter, lease: Ref, cargo: Cargo): Promise<Ref> {
  const { items } = cargo;
  const { session, context } = vcenter;
  let percent = 0;
  // A renewal that fails shows up as a failed upload, or does no harm.
  const renew = (): void => void session.call("HttpNfcLeaseProgress", lease, { percent }).catch(() => {});
  const renewal = setInterval(renew, RENEW_MS);
  try {
    const info = await awaitLease(vcenter, lease);
    for (const [index, item] of items.entries()) {
      const device = info.all("deviceUrl").find((url) => url.text("importKey") === item.text("deviceId"));
      if (!device) throw failed(`vCenter gave no address for ${item.text("path")}.`);
      await upload(vcenter, cargo, item, device, (fraction) => {
        const now = Math.floor(((index + fraction) / items.length) * 100);
        if (now > percent) progress(context, `uploading ${item.text("path")}: ${now}%`);
        percent = now;
      });
    }
    await session.call("HttpNfcLeaseComplete", lease, {}, context.signal);
    return info.ref("entity")!;
  } catch (error) {
    await session.call("HttpNfcLeaseAbort", lease, {}).catch(() => {});
    throw error;
  } finally {
    clearInterval(renewal);
  }
}

async function awaitLease(vcenter: Vcenter, lease: Ref): Promise<XmlNode> {
  const seconds = READY_SECONDS * patience();
  const info = await poll(vcenter.context, seconds, async () => {
    const status = await read(vcenter, lease, ["state", "info", "error"]);
    if (!status) throw failed("vCenter ended the import before it began.");
    if (status.text("state") === "error") throw Fault.localized("import the OVA", status.get("error"));
    return status.text("state") === "ready" ? status.get("info") : undefined;
  });
  if (info) return info;
  throw failed(`vCenter was not ready for the upload after ${seconds} s.`);
}

/** The address is an ESXi host's, which vCenter vouches for by its thumbprint. It holds a ticket in place of a login. */
async function upload(
  { session, context }: Vcenter,
  { file, trust }: Cargo,
  item: XmlNode,
  device: XmlNode,
  report: (fraction: number) => void,
): Promise<void> {
  const { connection } = session;
  const url = new URL(device.text("url").replace("://*", `://${connection.server}`));
  const thumbprint = device.text("sslThumbprint");
  const { size, content } = await requireMember(file, item.text("path"));
  async function* counted(): AsyncGenerator<Buffer> {
    let sent = 0;
    for await (const chunk of content as AsyncIterable<Buffer>) {
      yield chunk;
      report((sent += chunk.length) / size);
    }
  }
  const isDisk = !item.flag("create");
  const headers = isDisk ? { "Content-Type": "application/x-vnd.vmware-streamVmdk" } : { Overwrite: "t" };
  const agent = new TrustingAgent(thumbprint ? { thumbprint } : trust);
  try {
    const { status } = await send(url, {
      agent,
      method: isDisk ? "POST" : "PUT",
      headers: { ...headers, "Content-Length": size },
      body: Readable.from(counted()),
      signal: context.signal,
    });
    if (status >= 300) throw failed(`${url.host} refused ${item.text("path")} with HTTP ${status}.`);
  } catch (error) {
    if (!(error instanceof LabError) || error.code !== "vsphere.unreachable") throw error;
    const fix = "Disks go straight to an ESXi host. Run the import where that name resolves and its port is open.";
    throw vsphereError("unreachable", error.message, fix);
  } finally {
    content.destroy();
    agent.destroy();
  }
}

function failed(message: string): LabError {
  return vsphereError("import", message, "Look under Recent Tasks in the vSphere Client, and run the import again.");
}
