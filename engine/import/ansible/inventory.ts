// Hosts, groups and variables, with Ansible's rules of membership and precedence.
import { sortBy } from "es-toolkit";
import type { At, Notes } from "../notes.js";
import { expandHosts } from "./host-pattern.js";
import { MOST_NODES } from "../../spec/node-schema.js";

export interface Variable {
  value: unknown;
  at: At;
}

export type Variables = Map<string, Variable>;

interface Owner {
  name: string;
  at: At;
  variables: Variables;
  /** From group_vars or host_vars, which win over the inventory's own. */
  beside: Variables;
  parents: Set<Group>;
}

export type Group = Owner;
export type Host = Owner;

// The same hosts may stand in many groups, and each line may be a range.
const MOST_MEMBERSHIPS = 40 * MOST_NODES;
const DEEPEST = 50;

export class Inventory {
  readonly hosts = new Map<string, Host>();
  readonly groups = new Map<string, Group>();
  private readonly lineages = new Map<Group, { depth: number; groups: Set<Group> }>();
  private memberships = 0;

  constructor(private readonly notes: Notes) {
    for (const name of ["all", "ungrouped"]) this.group(name, () => ({ file: notes.file, line: 1 }));
  }

  group(name: string, at: At): Group {
    const group = ownerIn(this.groups, name, at);
    if (this.groups.size > MOST_NODES) this.giveUp(at, `There are more than ${MOST_NODES} groups.`);
    return group;
  }

  addHosts(pattern: string, group: Group, variables: Variables, at: At): void {
    const expanded = expandHosts(pattern, MOST_NODES);
    if ("mistake" in expanded) {
      if (!this.notes.refusePlaceholder(at, "The host", pattern)) this.notes.refuse(at, expanded.mistake, expanded.fix);
      return;
    }
    this.memberships += expanded.names.length * (1 + variables.size / 10);
    for (const name of expanded.names) {
      // Only the first mention's port counts.
      const port = this.hosts.has(name) ? undefined : expanded.port;
      const host = ownerIn(this.hosts, name, at);
      if (port) host.variables.set("ansible_port", { value: port, at });
      host.parents.add(group);
      for (const [key, variable] of variables) host.variables.set(key, variable);
    }
    if (this.hosts.size > MOST_NODES) this.giveUp(at, `There are more than ${MOST_NODES} hosts, a lab's limit.`);
    if (this.memberships > MOST_MEMBERSHIPS) this.giveUp(at, "The same hosts are listed too often.");
  }

  /** With those above them, in the order in which their variables apply. */
  groupsOf(host: Host): Group[] {
    const groups = new Set([...host.parents].flatMap((parent) => [...this.lineageOf(parent).groups]));
    const ungrouped = this.groups.get("ungrouped") as Group;
    if ([...groups].some(({ name }) => name !== "all" && name !== "ungrouped")) groups.delete(ungrouped);
    else groups.add(ungrouped);
    const priority = ({ variables }: Group): number => Number(variables.get("ansible_group_priority")?.value ?? 1);
    return sortBy([...groups], [(group) => this.lineageOf(group).depth, priority, "name"]);
  }

  variablesOf(host: Host): Variables {
    const groups = this.groupsOf(host);
    const layers = [...groups.map(({ variables }) => variables), ...groups.map(({ beside }) => beside)];
    const variables: Variables = new Map();
    for (const layer of [...layers, host.variables, host.beside])
      for (const [name, variable] of layer) variables.set(name, variable);
    variables.delete("ansible_group_priority");
    return variables;
  }

  private lineageOf(group: Group, below: Group[] = []): { depth: number; groups: Set<Group> } {
    const known = this.lineages.get(group);
    if (known) return known;
    if (below.includes(group)) this.giveUp(group.at, `The group ${group.name} is among its own children.`);
    if (below.length > DEEPEST) this.giveUp(group.at, `Groups are nested more than ${DEEPEST} deep.`);
    const implied = group.name === "all" || group.parents.size > 0 ? [] : [this.groups.get("all") as Group];
    const above = [...group.parents, ...implied].map((parent) => this.lineageOf(parent, [...below, group]));
    const lineage = {
      depth: Math.max(-1, ...above.map(({ depth }) => depth)) + 1,
      groups: new Set([group, ...above.flatMap(({ groups }) => [...groups])]),
    };
    this.lineages.set(group, lineage);
    return lineage;
  }

  private giveUp(at: At, message: string): void {
    this.notes.refuse(at, message, "Correct the inventory, or split it.");
    this.notes.throwProblems();
  }
}

function ownerIn(owners: Map<string, Owner>, name: string, at: At): Owner {
  const owner = owners.get(name) ?? { name, at, variables: new Map(), beside: new Map(), parents: new Set() };
  owners.set(name, owner);
  return owner;
}
