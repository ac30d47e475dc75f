/** The resource of a built-in kind. */
export function pluralOf(kind: string): string {
  return `${kind.toLowerCase().replace(/s$/, "se").replace(/y$/, "ie")}s`;
}

export function pathOf({
  apiVersion,
  kind,
  metadata,
}: {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string };
}): string {
  const within = metadata.namespace ? `/namespaces/${metadata.namespace}` : "";
  return `/${apiVersion.includes("/") ? "apis" : "api"}/${apiVersion}${within}/${pluralOf(kind)}/${metadata.name}`;
}
