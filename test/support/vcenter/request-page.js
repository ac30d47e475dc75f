import { formatAdminRequest } from "../../../engine/report/admin-request.js";

const PATHS = [
  [/^Template "(.+)"/, (name) => `/DC0/vm/${name}`],
  [/^VM folder "(.+)"/, (name) => `/DC0/vm/${name}`],
  [/^Cluster "(.+)"/, (name) => `/DC0/host/${name}`],
  [/^Datacenter "(.+)"/, (name) => `/${name}`],
  [/^Datastore "(.+)"/, (name) => `/DC0/datastore/${name}`],
  [/^Network "(.+)"/, (name) => `/DC0/network/${name}`],
];

/** Reads the page as its administrator would: the first list of privileges, and the further ones that match. */
export function grantsOnPage(plan, further = /^$/) {
  const sections = formatAdminRequest(plan).split("\n\n");
  const chosen = sections.filter((text) => /^Privileges for/.test(text) || further.test(text.split("\n")[0]));
  const grants = [];
  for (const [, label, id] of chosen.join("\n").matchAll(/^ {2}(.*?) {2,}([A-Z]\w+\.[\w.]+)$/gm)) {
    const [pattern, pathOf] = PATHS.find(([pattern]) => pattern.test(label)) ?? [];
    if (label) grants.push({ path: pathOf(pattern.exec(label)[1]), alone: label.endsWith(" alone"), privileges: [] });
    grants.at(-1).privileges.push(id);
  }
  return grants;
}
