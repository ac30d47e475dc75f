import { imageOf } from "../guests.js";
import { IMAGE_NAME } from "./image.js";

const RECORDS = "/etc/dnsmasq-records.conf";
const UNIT = `[Service]
Type=forking
ExecStart=/usr/sbin/dnsmasq --conf-file=${RECORDS} --no-resolv --no-hosts --local=/#/
`;

/** dnsmasq in a guest of its own. `setRecords` replaces every record, and any other name gives NXDOMAIN. */
export async function startDns(net, address, records) {
  const files = {
    [RECORDS]: settingsFor(records),
    "/etc/systemd/system/dns.service": UNIT,
    "/etc/systemd/system/multi-user.target.d/dns.conf": "[Unit]\nWants=dns.service\n",
  };
  const guest = await net.startGuest({ image: imageOf(IMAGE_NAME), name: "dns", address, files });
  return {
    async setRecords(replacement = records) {
      const script = `cat >${RECORDS} && systemctl reset-failed dns && systemctl restart dns`;
      const { exitCode, stderr } = await net.exec(guest, ["sh", "-c", script], { input: settingsFor(replacement) });
      if (exitCode !== 0) throw new Error(`dnsmasq did not take the records: ${stderr}`);
    },
  };
}

function settingsFor(records) {
  // Without `local`, a wildcard's names would not exist when asked for any other type than A.
  const line = ([name, address]) =>
    name.startsWith("*.") ? `address=/${name}/${address}\nlocal=/${name}/` : `host-record=${name},${address}`;
  return `${Object.entries(records).map(line).join("\n")}\n`;
}
