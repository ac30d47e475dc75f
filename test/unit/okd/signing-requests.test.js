import { join } from "node:path";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { nodeOf } from "../../../engine/distros/okd/signing-requests.js";
import { scratchFolder } from "../spec/labs.js";
import { planFor } from "./labs.js";

const plan = planFor("okd");
const [{ name, address }, other] = plan.nodes;
const SUBJECT = `/O=system:nodes/CN=system:node:${name}`;
const CLIENT = {
  signerName: "kubernetes.io/kube-apiserver-client-kubelet",
  username: "system:serviceaccount:openshift-machine-config-operator:node-bootstrapper",
  usages: ["digital signature", "client auth"],
};
const SERVING = {
  signerName: "kubernetes.io/kubelet-serving",
  username: `system:node:${name}`,
  usages: ["digital signature", "server auth"],
  names: `DNS:${name},IP:${address}`,
};

function ownerOf({ subject = SUBJECT, names, ...spec }) {
  const key = [
    "-newkey",
    "ec",
    "-pkeyopt",
    "ec_paramgen_curve:P-256",
    "-nodes",
    "-keyout",
    join(scratchFolder(), "key"),
  ];
  const extension = names ? ["-addext", `subjectAltName=${names}`] : [];
  const { stdout } = execaSync("openssl", ["req", "-new", ...key, "-subj", subject, ...extension]);
  return nodeOf({ spec: { request: Buffer.from(stdout).toString("base64"), ...spec } }, plan);
}

test("a kubelet's own two requests are its node's", () => {
  expect([ownerOf(CLIENT), ownerOf(SERVING)]).toEqual([name, name]);
});

test.for([
  ["an unknown node", { ...CLIENT, subject: "/O=system:nodes/CN=system:node:stranger" }],
  ["a second group", { ...CLIENT, subject: `/O=system:masters${SUBJECT}` }],
  ["a user as its sender", { ...CLIENT, username: "developer" }],
  ["another node as its sender", { ...SERVING, username: `system:node:${other.name}` }],
  ["another node's address", { ...SERVING, names: `IP:${other.address}` }],
  ["names in a client certificate", { ...CLIENT, names: `DNS:${name}` }],
  ["another usage", { ...SERVING, usages: ["server auth", "client auth"] }],
  ["no request in it", { ...CLIENT, request: "bm8=" }],
])("one with %s is nobody's", ([, request]) => {
  expect(ownerOf(request)).toBeUndefined();
});
