import fc from "fast-check";
import { expect, test } from "vitest";
import { Fault } from "../../../../engine/targets/vsphere/client/faults.js";
import { escapeName, unescapeName } from "../../../../engine/targets/vsphere/client/names.js";
import { request } from "../../../../engine/targets/vsphere/client/schema.js";
import { parseXml, toEnvelope } from "../../../../engine/targets/vsphere/client/xml.js";

const SEEDED = { seed: 4, numRuns: 200 };
const XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"';
const awkward = fc.string({ unit: fc.constantFrom(..."<>&\"' \t\r\n]%/\\25fcé\u0085\u2028😀", "]]>", "&amp;") });

test("any text reaches vCenter as it was given, in the WSDL's order", () => {
  fc.assert(
    fc.property(awkward, (password) => {
      const sent = toEnvelope(
        request("Login", { type: "SessionManager", id: "manager" }, { password, userName: "ada" }),
      );
      const login = parseXml(sent).get("Body", "Login");
      expect(login.children.map(({ name }) => name)).toEqual(["_this", "userName", "password"]);
      expect(login.text("password")).toBe(password);
    }),
    SEEDED,
  );
});

test("names survive vCenter's escapes", () => {
  expect(escapeName("a/b\\50%")).toBe("a%2fb%5c50%25");
  fc.assert(
    fc.property(awkward, (name) => unescapeName(escapeName(name)) === name),
    SEEDED,
  );
});

test("a device goes back with its subtype and the fields that we do not know, whatever the prefix of xsi", () => {
  const device = parseXml(
    `<device xmlns:i="http://www.w3.org/2001/XMLSchema-instance" i:type="VirtualDisk"><key>2000</key>
      <store type="Datastore" i:type="ManagedObjectReference">ds-1</store><capacityInKB>1</capacityInKB><new>007</new></device>`,
  );
  expect(toEnvelope(device.edited({ capacityInKB: "2" }))).toContain(
    '<key>2000</key><store type="Datastore" xsi:type="ManagedObjectReference">ds-1</store><capacityInKB>2</capacityInKB><new>007</new>',
  );
  expect(device.kind).toBe("VirtualDisk");
});

test.for(["", "no healthy upstream", "<html><body><p>Bad gateway<br></body>"])("%j is not taken for XML", (text) => {
  expect(parseXml(text)).toBeUndefined();
});

test.for([
  ["InsufficientMemoryResourcesFault", { code: "vsphere.capacity" }],
  ["TaskInProgress", { transient: true }],
  ["InvalidRequest", { category: "bug" }],
  ["FileLocked", { code: "vsphere.fault", transient: false }],
])("the fault %s is read by its type, with all that vCenter says", ([kind, fields]) => {
  const error = parseXml(`<error ${XSI}><fault xsi:type="${kind}"><faultMessage><message>The real cause.</message>
    </faultMessage></fault><localizedMessage>Es ging nicht.</localizedMessage></error>`);
  expect(Fault.localized("power on a", error).fields).toMatchObject({
    ...fields,
    message: `vCenter could not power on a (${kind}). Es ging nicht. The real cause.`,
  });
});
