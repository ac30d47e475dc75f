import { gunzipSync } from "node:zlib";
import { parse } from "yaml";

/** A guestinfo document, decoded as cloud-init's VMware datasource does. */
export function readGuestinfo({ options }, name) {
  const value = options[`guestinfo.${name}`];
  if (value === undefined || value === "---") return undefined;
  const encoding = options[`guestinfo.${name}.encoding`] ?? "";
  const bytes = Buffer.from(value, encoding.includes("base64") ? "base64" : "utf8");
  return parse((encoding.startsWith("gzip") ? gunzipSync(bytes) : bytes).toString(), { version: "1.1" });
}

/** For tests that need no guest: at once, each VM redacts what its metadata lists and reports its name and address. */
export const pretendGuests = {
  poweredOn(vm, control) {
    const metadata = readGuestinfo(vm, "metadata");
    if (!metadata) return;
    const address = Object.values(metadata.network.ethernets)[0].addresses?.[0].split("/")[0];
    const options = Object.fromEntries(metadata.redact.map((name) => [`guestinfo.${name}`, "---"]));
    return control("guest", { id: vm.id, options, hostName: metadata["local-hostname"], address });
  },
};
