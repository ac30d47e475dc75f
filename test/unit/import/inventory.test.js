import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { labFile } from "../spec/labs.js";
import { importLab, AS_SAVED, imported, INVENTORY, problemsIn, shown } from "./files.js";

const withVariable = (line) => INVENTORY.replace("ansible_become=true", line);
const withHost = (line) => `${INVENTORY}${line}\n`;
const [VARIABLE_LINE, HOST_LINE] = [8, 27];

const AS_YAML = `
all:
  children:
    OSEv3:
      vars:
        ansible_user: centos
        openshift_master_default_subdomain: apps.school.test
        openshift_enable_service_catalog: no
        openshift_docker_options: --log-driver json-file
        osm_cluster_network_cidr: 10.132.0.0/14
      children:
        masters: &masters
          hosts:
            master.school.test: {ansible_host: 10.7.0.11, openshift_node_group_name: node-config-master}
        etcd: *masters
        nodes:
          children:
            masters:
            routers:
              vars: {openshift_node_group_name: node-config-infra, ansible_port: "2222"}
              hosts:
                router.school.test: {ansible_host: 10.7.0.12, openshift_ip: 10.8.0.12}
          vars: {openshift_node_group_name: node-config-compute}
          hosts: 10.7.0.[13:14]
`;

test("an inventory becomes a valid lab of okd3", () => {
  const { lab, gaps } = imported(INVENTORY);
  expect(gaps).toEqual([]);
  expect(lab).toEqual({
    name: "imported",
    target: { kind: "existing", user: "centos" },
    os: "centos-7",
    nodes: [
      { name: "master", address: "10.7.0.11", roles: ["etcd", "controlplane"] },
      { name: "router", address: "10.7.0.12", internalAddress: "10.8.0.12", roles: ["infra"], port: 2222 },
      { name: "imported-3", address: "10.7.0.13", roles: ["worker"] },
      { name: "imported-4", address: "10.7.0.14", roles: ["worker"] },
    ],
    network: { domain: "school.test", pods: "10.132.0.0/14" },
    cluster: {
      kind: "okd3",
      appsDomain: "apps.school.test",
      settings: { openshift_docker_options: "--log-driver json-file" },
    },
  });
});

test.each([
  ...AS_SAVED,
  ["YAML", () => AS_YAML],
  ["an empty value", () => withVariable("openshift_cloudprovider_kind=")],
])("it is the same with %s", (_, save) => expect(imported(save(INVENTORY)).lab).toEqual(imported(INVENTORY).lab));

test("group_vars and host_vars beside it count, and an encrypted file is named", () => {
  const file = labFile(INVENTORY, "hosts");
  const put = (path, text) => {
    mkdirSync(dirname(join(dirname(file), path)), { recursive: true });
    writeFileSync(join(dirname(file), path), text);
  };
  put("group_vars/all.yml", "ansible_ssh_user: cloud\nldap_bind: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  6162");
  put("group_vars/nodes/vault.yml", "$ANSIBLE_VAULT;1.1;AES256\n6162");
  put("host_vars/router.school.test", "ansible_host: 10.7.0.99");
  const { lab, warnings } = importLab({ file });
  expect([lab.target.user, lab.nodes[1].address]).toEqual(["cloud", "10.7.0.99"]);
  expect(lab.cluster.settings.ldap_bind).toEqual({ env: "LDAP_BIND" });
  expect(warnings).toContainEqual(expect.stringMatching(/vault\.yml is left out\. It is encrypted/));
});

test("an inventory from before node groups gives its roles by labels", () => {
  const { lab, gaps, warnings } = imported(`
    [masters]
    10.7.0.1 openshift_hostname=boss.school.test
    [nodes]
    10.7.0.1
    10.7.0.2 openshift_node_labels="{'region': 'infra', 'zone': 'default'}"
    10.7.0.3 openshift_node_labels="{'region': 'primary'}"
    [all:vars]
    openshift_release=v3.6
    openshift_image_tag=v3.6.1
    ansible_ssh_common_args='-o ProxyJump=jump@10.7.0.254:2200'`);
  expect(lab.nodes.map(({ roles }) => roles)).toEqual([["etcd", "controlplane"], ["infra"], ["worker"]]);
  expect([lab.nodes[0].name, lab.cluster.settings, gaps]).toEqual(["boss", undefined, []]);
  expect(lab.target.bastion).toEqual({ address: "10.7.0.254", port: 2200, user: "jump" });
  expect(warnings.join("\n")).toMatch(/OKD 3\.11[^]*openshift_image_tag is left out/);
});

test.each([
  [withHost("[lb]\n10.7.0.50"), /:28: A host of the group lb is left out/],
  [withHost("10.7.0.15 openshift_public_hostname=a.test"), /openshift_public_hostname is left out.*not the same/],
  [withVariable("openshift_use_crio=True"), /:8: openshift_use_crio is left out/],
  [withVariable("docker_version=1.12"), /docker_version is left out\. In a lab, docker decides/],
  [withVariable("ansible_python_interpreter=/bin/python"), /ansible_python_interpreter is left out/],
])("what has no place is listed: %#", (text, warning) => {
  const { warnings, gaps } = imported(text);
  expect([warnings, gaps]).toEqual([expect.arrayContaining([expect.stringMatching(warning)]), []]);
});

test.each([
  "ansible_ssh_pass=hunter2",
  "oreg_auth_password=hunter2",
  "openshift_master_htpasswd_users={'ada': '$apr1$hunter2'}",
  "openshift_https_proxy=http://me:hunter2@proxy.test:3128",
  "openshift_hosted_registry_storage_s3_secretkey=hunter2",
  "openshift_master_session_auth_secrets=['hunter2']",
  "more_providers=[{'kind': 'LDAPPasswordIdentityProvider', 'bindPassword': 'hunter2'}]",
  'more_providers=[{"login": true, "clientSecret": "hunter2"}]',
])("a secret is never shown, and the lab is valid: %s", (line) => {
  const result = imported(withVariable(line));
  expect(shown(result)).not.toContain("hunter2");
  expect([result.warnings, result.gaps]).toEqual([expect.arrayContaining([expect.stringContaining(":8: ")]), []]);
});

test.each([
  [withHost("<node ip> openshift_node_group_name=a"), HOST_LINE, /placeholder/],
  [withHost("a ansible_host={{ ip }}"), HOST_LINE, /placeholder/],
  [withHost("a ansible_host=10.7.0.11"), HOST_LINE, /10\.7\.0\.11 is a duplicate of the one on line 18/],
  [withHost("a openshift_node_group_name=“node-config-compute”"), HOST_LINE, /curly quote/],
  [withHost("a name='open"), HOST_LINE, /never closed/],
  [withHost("a[1:99999999999]"), HOST_LINE, /more hosts than a lab can have/],
  [withHost("a[1:100]b[1:100]"), HOST_LINE, /more hosts than a lab can have/],
  [withHost("a[1:4999]"), HOST_LINE, /more than 5000 hosts/],
  [withHost("a[3:1]"), HOST_LINE, /ends before it starts/],
  [withHost("openshift_release=3.11"), HOST_LINE, /not a host/],
  [withHost("[new nodes]"), HOST_LINE, /not the heading/],
  [withHost("[OSEV3:vars]"), HOST_LINE, /OSEV3 is never defined/],
  [withHost("[nodes:children]\nOSEv3"), 1, /among its own children/],
  [withVariable("openshift_portal_net=<range>"), VARIABLE_LINE, /placeholder/],
  [withVariable("ansible_ssh_user=root"), VARIABLE_LINE, /duplicate of the one on line 7/],
  [withVariable("'kind': 'wrapped'}]"), VARIABLE_LINE, /not NAME=VALUE/],
  ["all:\n  hosts:\n    a:\n    ansible_host: 10.7.0.1\n", 4, /lost its indentation/],
  ["all:\n  hosts:\n  a:\n", 3, /"a" is no part of a group/],
])("bad input %# is refused at its line", (text, line, message) => {
  expect(problemsIn(text)[0]).toMatchObject({ line, message: expect.stringMatching(message) });
});
