// Our parsers, on damaged samples: each gives a result or an error of ours, and never crashes. FUZZ_RUNS makes it longer.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseZones } from "../../engine/baseline/firewall/firewalld-zones.js";
import { parseLogLine } from "../../engine/distros/rke/log.js";
import { readRoster } from "../../engine/class/roster.js";
import { expandHosts } from "../../engine/import/ansible/host-pattern.js";
import { readLiteral } from "../../engine/import/ansible/python-literal.js";
import { renderLab } from "../../engine/import/index.js";
import { planFromFile } from "../../engine/lab/load.js";
import { readNat } from "../../engine/targets/desktop/vmware/nat.js";
import { complaintsIn } from "../../engine/targets/desktop/vmware/vmrun.js";
import { parseVmx } from "../../engine/targets/desktop/vmware/vmx.js";
import { parseXml } from "../../engine/targets/vsphere/client/xml.js";
import { packagePath } from "../../engine/workstation/paths.js";
import { dhcpdConf } from "../support/desktop/dhcpd.js";
import { scratchFolder } from "./spec/labs.js";
import { importLab } from "./import/files.js";

const RUNS = Number(process.env.FUZZ_RUNS ?? 150);
const read = (path) => readFileSync(packagePath(path), "utf8");

const SPLINTERS = [
  ..."\n\r\t \0:-=#;,'\"\\[]{}()<>&*!|%@/.0",
  ...[
    "\n  ",
    "\n- ",
    ": ",
    "<<",
    "&a ",
    "*a",
    "null",
    "[]",
    "{}",
    "true",
    "-1",
    "1e999",
    "9".repeat(30),
    "😀",
    "\ufeff",
  ],
  ...["__proto__", "constructor", "toString", ":children]", ":vars]", "[01:99]", "{{ x }}", "%zz", "!vault "],
];

/** A few edits, each of which replaces some characters, a word or the rest of a line. */
function damaged(sample) {
  const span = fc.constantFrom(/^/, /^[^]{0,3}/, /^[\w.-]*/, /^.*/);
  const edit = fc.tuple(fc.noBias(fc.nat(sample.length)), fc.boolean(), span, fc.constantFrom("", ...SPLINTERS));
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) =>
    edits.reduce((text, [near, atWord, span, splinter]) => {
      const at = atWord ? text.slice(0, near).replace(/[\w.-]*$/, "").length : near;
      return text.slice(0, at) + text.slice(at).replace(span, () => splinter);
    }, sample),
  );
}

const importing = (file) => renderLab(importLab({ file }).lab);
const YAML_INVENTORY = `all:
  children:
    OSEv3:
      vars: {ansible_user: root, openshift_master_identity_providers: [{name: a, kind: LDAPPasswordIdentityProvider}]}
      children:
        masters: {hosts: {m: {ansible_host: 10.0.0.1}}}
        etcd: {hosts: {m: }}
        nodes:
          hosts:
            m: {openshift_node_group_name: node-config-master-infra}
            n[1:2]: {openshift_node_group_name: node-config-compute}
`;

test.for([
  ["lab.yaml", read("stacks/labs/rke2-rancher.yaml"), planFromFile],
  ["okd.yaml", read("stacks/labs/okd-compact.yaml"), planFromFile],
  ["cluster.yml", read("test/support/import/cluster.yml"), importing],
  ["hosts.ini", read("test/support/import/hosts.ini"), importing],
  ["hosts.yml", YAML_INVENTORY, importing],
  ["roster.csv", 'Class of May\nSeat;Name;Email\n1;"Silva, Ana";ana@example.test\n;Bo Li;\n', readRoster],
])("a damaged %s is read, or refused with a fix", { timeout: 0 }, async ([name, sample, parser]) => {
  const file = join(scratchFolder(), name);
  const attempt = async (text) => {
    writeFileSync(file, text);
    return parser(file);
  };
  await attempt(sample);
  const property = fc.asyncProperty(damaged(sample), async (text) => {
    await attempt(text).catch((error) => {
      if (!error.fields) throw error;
      expect(error.fields).toMatchObject({ category: "input", fix: expect.stringMatching(/\w/) });
    });
    expect([Object.keys(Object.prototype), Object.keys(Object)]).toEqual([[], []]);
  });
  await fc.assert(property, { seed: 11, numRuns: RUNS });
});

test.for([
  ["a Python literal", `[{'name': 'a\\n', "b": (1, -2.5e3, True, None)}, u'x']`, readLiteral],
  ["a range of hosts", "node[01:10:2]-[a:c].test:2222", (text) => expandHosts(text, 5000)],
  ["a DHCP file", dhcpdConf("172.16.41"), readNat],
  ["a .vmx", '.encoding = "UTF-8"\nannotation = "a|0Ab|22"\nmemsize=512 # small\n', parseVmx],
  ["vmware.log", "vmx| Msg_Post: Error\nvmx| [msg.a] First.\nvmx| ------------\n", complaintsIn],
  ["a SOAP reply", '<a xmlns:xsi="x"><b xsi:type="T">1&amp;</b><b type="VM">vm-1</b><c><d/></c></a>', parseXml],
  ["rke's log", 'time="2026-01-01T00:00:00Z" level=info msg="[etcd] \\"Building\\"\\n\\u00e9"', parseLogLine],
  [
    "firewalld's zones",
    "public (default, active)\n  interfaces: eth0\n  sources: \n  rich rules: \n\trule accept\n",
    parseZones,
  ],
])("%s never makes its reader throw", { timeout: 0 }, ([, sample, parser]) => {
  expect(parser(sample)).toBeTruthy();
  fc.assert(
    fc.property(damaged(sample), (text) => void parser(text)),
    { seed: 11, numRuns: 4 * RUNS },
  );
});
