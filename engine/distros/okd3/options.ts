import { z } from "zod";
import type { Plan } from "../../contracts/plan.js";
import { minimum } from "../../plan/sizes.js";
import { sourceUrl } from "../../spec/access-schema.js";
import { domainName, flag, secret, textOf } from "../../spec/fields.js";

const user = z.strictObject({
  // htpasswd ends a name at a colon, and OpenShift takes no / or %.
  name: textOf(/^\w[\w.@-]*$/, "a name of letters, digits and . _ @ -, such as developer").describe(
    "The name to log in with.",
  ),
  password: secret.optional().describe("By default, one is made up, which `labwright logins` shows."),
  admin: flag.optional().describe("Makes the user a cluster administrator."),
});

const sources = z.strictObject({
  playbooks: sourceUrl.optional().describe("A tar.gz of openshift-ansible, with one top folder."),
  playbooksDigest: textOf(/^[0-9a-f]{64}$/, "64 hex digits in lower case")
    .optional()
    .describe("The digest of its files, if they are not the pinned commit's."),
  ansible: sourceUrl.optional().describe("The RPM of Ansible 2.9."),
  origin: sourceUrl.optional().describe("The repository with OKD's own packages."),
  epel: sourceUrl.optional().describe("EPEL 7's repository."),
  epelRelease: sourceUrl.optional().describe("The RPM epel-release."),
});

export const options = z.strictObject({
  users: z.array(user).optional().describe("Who can log in to OKD 3.11. By default, admin and developer."),
  appsDomain: domainName
    .optional()
    .describe("The domain of OKD 3.11's Routes. By default, a nip.io name of the first infra node."),
  apiName: domainName.optional().describe("A load balancer's name in front of several masters of OKD 3.11."),
  minimum,
  sources: sources.optional().describe("Where OKD 3.11's installer and packages come from."),
});

export type Options = z.output<typeof options>;
export type User = z.output<typeof user>;
export type Sources = Required<z.output<typeof sources>>;

const EPEL = "https://archives.fedoraproject.org/pub/archive/epel/7/x86_64";

const DEFAULT_SOURCES: Omit<Sources, "origin"> = {
  // The last commit of the branch release-3.11.
  playbooks: "https://github.com/openshift/openshift-ansible/archive/9ad1cd9f258606d0abbbf018384aeb4f7adb1ba7.tar.gz",
  playbooksDigest: "68c2404447081957aed7de1e5c92894ff9add11b52d90bbd5288ab5146edfa43",
  ansible: "https://releases.ansible.com/ansible/rpm/release/epel-7-x86_64/ansible-2.9.13-1.el7.ans.noarch.rpm",
  epel: EPEL,
  epelRelease: `${EPEL}/Packages/e/epel-release-7-14.noarch.rpm`,
};

export function optionsOf({ cluster }: Plan): Options {
  return cluster.options ?? {};
}

export function usersOf(plan: Plan): User[] {
  return optionsOf(plan).users ?? [{ name: "admin", admin: true }, { name: "developer" }];
}

export function osMirrorOf({ mirrors }: Plan): string {
  return mirrors.os ?? "https://vault.centos.org";
}

export function sourcesOf(plan: Plan): Sources {
  const origin = `${osMirrorOf(plan)}/7.9.2009/paas/x86_64/openshift-origin311`;
  return { ...DEFAULT_SOURCES, origin, ...optionsOf(plan).sources };
}
