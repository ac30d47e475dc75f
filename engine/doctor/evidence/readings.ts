// Turns a line that a node printed into data. A line that is something else gives nothing.
import { isAddress, isRange } from "../../spec/ipv4.js";

export interface Address {
  device: string;
  address: string;
  /** With its prefix length. */
  range: string;
  dynamic: boolean;
}

export interface Link {
  device: string;
  up: boolean;
  mtu: number;
  /** Present on a VXLAN device. `local` is the address that it sends from, if it is tied to one. */
  vxlan?: { local?: string };
}

export interface Route {
  range: string;
  device?: string;
  line: string;
}

export interface ServiceState {
  name: string;
  state: string;
  restarts: number;
  exitCode: number;
  startedAt: number;
}

export function lines(text: string | undefined): string[] {
  return (text ?? "").split("\n").filter((line) => line.trim() !== "");
}

export function address(line: string): Address[] {
  const [, device, address, prefix = "/32"] = /^\d+: (\S+)\s+inet ([\d.]+)(\/\d+)?/.exec(line) ?? [];
  if (!device || !address || !isAddress(address)) return [];
  return [{ device, address, range: `${address}${prefix}`, dynamic: line.includes(" dynamic ") }];
}

export function link(line: string): Link[] {
  const [, device, flags = "", mtu] = /^\d+: ([^:@\s]+)\S* <([^>]*)> mtu (\d+)/.exec(line) ?? [];
  if (!device) return [];
  const vxlan = / vxlan (?:id|external) /.test(line) ? { local: / local ([\d.]+)/.exec(line)?.[1] } : undefined;
  return [{ device, up: flags.split(",").includes("UP"), mtu: Number(mtu), vxlan }];
}

export function route(line: string): Route[] {
  const [destination = ""] = line.split(" ");
  const range = isAddress(destination) ? `${destination}/32` : destination;
  return isRange(range) ? [{ range, device: / dev (\S+)/.exec(line)?.[1], line: line.trim() }] : [];
}

export function serviceState(line: string): ServiceState[] {
  const [name, state, restarts, exitCode, startedAt] = line.split(" ");
  if (!name || !state || !startedAt) return [];
  return [{ name, state, restarts: Number(restarts), exitCode: Number(exitCode), startedAt: Date.parse(startedAt) }];
}

/** From the whole answer to `load`. */
export function load(text: string): { average: number; runnable: number; cpus: number; memoryStallPercent: number } {
  const [, average, cpus] = /^(\S+) .*\n(\d+)/.exec(text) ?? [];
  const runnable = Math.min(...[...text.matchAll(/ (\d+)\//g)].map(([, count]) => Number(count)));
  const memoryStallPercent = Number(/^full avg10=(\S+)/m.exec(text)?.[1] ?? 0);
  return { average: Number(average), runnable, cpus: Number(cpus), memoryStallPercent };
}
