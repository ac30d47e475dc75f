import ipaddr from "ipaddr.js";

/** Addresses as numbers, both ends included. */
export interface Range {
  first: number;
  last: number;
  prefix: number;
}

/** Four decimal parts only: other programs read `10.0.0.010` and `10.1` each in their own way. */
export function isAddress(text: string): boolean {
  return ipaddr.IPv4.isValidFourPartDecimal(text);
}

export function isRange(text: string): boolean {
  const address = /^(.*)\/(?:[12]?\d|3[0-2])$/.exec(text)?.[1];
  return address !== undefined && isAddress(address);
}

/** Whether a network of machines can use it, which rules out loopback, link-local and multicast addresses. */
export function isAssignable(address: string): boolean {
  return !["unspecified", "loopback", "linkLocal", "multicast", "broadcast"].includes(ipaddr.parse(address).range());
}

export function toNumber(address: string): number {
  return ipaddr.IPv4.parse(address).octets.reduce((sum, octet) => sum * 256 + octet);
}

export function toAddress(value: number): string {
  return [24, 16, 8, 0].map((shift) => (value >>> shift) & 255).join(".");
}

export function toRange(text: string): Range {
  const [address, prefix] = ipaddr.IPv4.parseCIDR(text);
  const size = 2 ** (32 - prefix);
  const first = Math.floor(toNumber(address.toString()) / size) * size;
  return { first, last: first + size - 1, prefix };
}

export function contains(range: Range, address: string): boolean {
  const value = toNumber(address);
  return range.first <= value && value <= range.last;
}

/** False for what is no address. */
export function isBetween({ first, last }: { first: string; last: string }, text = ""): boolean {
  return isAddress(text) && toNumber(first) <= toNumber(text) && toNumber(text) <= toNumber(last);
}

export function overlap(one: Range, other: Range): boolean {
  return one.first <= other.last && other.first <= one.last;
}
