// A feature's plan and schema count as the lower rows of those names.
const [FEATURES, UPPER] = ["(addons|services|provisioning)", "(?!plan[/.]|schema\\.ts)"];

// Imports point one way: a part may import from later rows only. Parts in one row do not know each other.
const layers = [
  ["index\\.ts", "scripts/"],
  ["portal/"],
  ["stacks/"],
  ["components/"],
  ["engine/lessons/"],
  [
    "engine/distros/[^/]+/",
    "engine/class/",
    `engine/addons/${UPPER}`,
    `engine/services/${UPPER}`,
    `engine/provisioning/${UPPER}`,
  ],
  ["engine/access/", "engine/lifecycle/", "engine/import/", "engine/report/"],
  ["engine/doctor/"],
  ["engine/gates/", "engine/targets/", "engine/baseline/"],
  ["engine/kubernetes/"],
  ["engine/lab/"],
  ["engine/host/"],
  ["engine/workstation/"],
  [`engine/(${FEATURES}/)?plan[/.]`],
  [`engine/(spec/|${FEATURES}/schema\\.ts)`],
  ["engine/contracts/"],
];

const layerRules = layers.flatMap((row, depth) =>
  row.map((part) => ({
    name: "layers",
    severity: "error",
    from: { path: `^${part}` },
    to: { path: [...layers.slice(0, depth).flat(), ...row.filter((peer) => peer !== part)].map((p) => `^${p}`) },
  })),
);

const forbid = (name, from, to) => ({ name, severity: "error", from, to });

module.exports = {
  forbidden: [
    ...layerRules,
    // The catalogue loads features on demand, and the type of a distro names what they bring.
    forbid("no-cycles", {}, { circular: true, viaOnly: { dependencyTypesNot: ["dynamic-import", "type-only"] } }),
    forbid("engine-is-free-of-pulumi", { path: "^engine/" }, { path: "@pulumi/" }),
    forbid("product-is-free-of-tests", {}, { path: "^test/" }),
    forbid(
      "planning-is-handed-the-catalogue",
      { path: "^engine/(host|workstation|plan|spec|contracts|addons/plan)/" },
      { path: "^engine/(catalogue|distros/distro)\\.ts" },
    ),
    forbid(
      "targets-and-distros-stand-alone",
      { path: "^engine/(targets|distros)/([^/]+)/" },
      { path: "^engine/$1/[^/]+/", pathNot: "^engine/($1/$2|distros/openshift)/" },
    ),
    // rke alone is a part of the public API.
    forbid(
      "only-the-catalogue-names-a-distro",
      { path: "^(components|stacks|scripts|portal)/" },
      { path: "^engine/distros/(?!rke/)[^/]+/" },
    ),
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
