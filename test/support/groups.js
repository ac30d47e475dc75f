// The slow tests, in groups that each run alone in 25 minutes. docs/testing.md says what each covers.
const inMatrix = (...names) => names.map((name) => `test/matrix/${name}.test.js`);

export const GROUPS = {
  machines: [
    "test/contract/target.test.js",
    ...inMatrix("local-machines", "baseline", "baseline-node", "closed-network", "preflight", "doctor-no-cluster"),
    ...inMatrix("full-disk", "interrupted-destroy", "two-commands"),
  ],
  systems: inMatrix("systems", "firewalls", "own-kernel", "mirror", "image-build", "workflows", "without-a-distro"),
  engines: inMatrix("users-engines", "running-engine", "cgroup2"),
  vmware: inMatrix("vsphere-lab", "vsphere-drift", "vsphere-edits", "identity", "desktop-lab"),
  rke: inMatrix("local-cluster", "local-kill", "lab-url", "by-hand", "rke-versions", "removed-flags"),
  hosts: inMatrix("existing", "foreign-cluster", "import"),
  rke2: inMatrix("rke2-servers", "rke2-agents"),
  okd: inMatrix("okd", "okd3"),
  addons: inMatrix("addons", "register"),
  doctor: inMatrix("doctor", "slow-nodes"),
  unforeseen: inMatrix("unforeseen", "students-day"),
  services: inMatrix("homework", "services", "provisioning"),
  exercises: inMatrix("exercises"),
  lessons: inMatrix("lessons", "first-lessons"),
  courses: inMatrix("courses"),
  "break-and-fix": inMatrix("break-and-fix"),
  portal: inMatrix("portal-access", "portal-day"),
  installs: inMatrix("plain-rke", "slow-registry"),
  "load-up": inMatrix("slow-machines"),
  "load-doctor": inMatrix("starved-doctor"),
  lifecycle: inMatrix("course"),
  checkpoints: inMatrix("checkpoints", "released"),
  class: inMatrix("class", "class-pages", "takeover"),
  "docker-hub": inMatrix("default-cluster", "image-cache"),
  ci: inMatrix("run", "pipeline"),
  pool: inMatrix("pool", "local-pool"),
  tutorials: inMatrix("tutorials"),
  "vm-boot": ["test/vm/first-boot.test.js"],
  "vm-template": ["test/vm/template.test.js"],
  "vm-lab": ["test/vm/local-lab.test.js"],
};

export const needsVm = (group) => group.startsWith("vm-");
