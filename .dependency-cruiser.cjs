// Imports point one way: a folder may import from later rows only. Folders in one row do not know each other.
const layers = [
  ["index\\.ts", "scripts/"],
  ["stacks/"],
  ["components/"],
  ["engine/(catalogue\\.ts|report/|operations/)"],
  ["engine/checks/"],
  ["engine/targets/", "engine/baseline/", "engine/distros/"],
  ["engine/host/"],
  ["engine/workstation/"],
  ["engine/plan/"],
  ["engine/spec/"],
  ["engine/contracts/"],
];

const layerRules = layers.flatMap((row, depth) =>
  row.map((folder) => ({
    name: "layers",
    severity: "error",
    from: { path: `^${folder}` },
    to: { path: [...layers.slice(0, depth).flat(), ...row.filter((peer) => peer !== folder)].map((p) => `^${p}`) },
  })),
);

module.exports = {
  forbidden: [
    ...layerRules,
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    { name: "engine-is-free-of-pulumi", severity: "error", from: { path: "^engine/" }, to: { path: "@pulumi/" } },
    { name: "product-is-free-of-tests", severity: "error", from: {}, to: { path: "^test/" } },
    {
      name: "targets-and-distros-stand-alone",
      severity: "error",
      from: { path: "^engine/(targets|distros)/([^/]+)/" },
      to: { path: "^engine/$1/[^/]+/", pathNot: "^engine/$1/$2/" },
    },
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
