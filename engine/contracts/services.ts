export const SERVICES = ["storage", "metrics", "networkPolicy", "loadBalancer"] as const;
export type ServiceName = (typeof SERVICES)[number];

/** Those that are on, each with who provides it. What the distro brings is only proven. */
export type ServicesPlan = Partial<Record<ServiceName, "lab" | "distro">> & {
  /** For load balancers, in the place of the nodes' own. */
  addresses?: { first: string; last: string };
};
