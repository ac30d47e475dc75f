import { LabError } from "../../contracts/error.js";
import type { Context } from "../../contracts/events.js";
import type { Login, Machine } from "../../contracts/host.js";
import type { OpenTarget } from "../../contracts/target.js";
import { type SshHost, withHosts } from "../../host/hosts.js";
import { waitForHost } from "../../host/wait.js";
import type { ExistingSettings } from "./description.js";
import { identify } from "./identity.js";
import { bastionLogin, type Node, nodeLogin } from "./logins.js";
import { Pins } from "./pins.js";
import { verifyLogins } from "./verify.js";

// Long enough for a host that is just coming back from a restart.
const PATIENCE_SECONDS = 30;

/** Machines that the user already has. Nothing here changes them: all that it makes or removes is its own pins. */
export const open: OpenTarget<ExistingSettings> = (settings, mark) => {
  const pins = new Pins(mark);
  const pinnedBastion = async (): Promise<Login | undefined> => bastionLogin(settings, await pins.bastion());
  const machineFor = async (node: Node, bastion: Login | undefined): Promise<Machine> => ({
    name: node.name,
    login: nodeLogin(settings, node, await pins.node(node.name)),
    ...(bastion && { bastion }),
  });

  const givenMachines = async ({ nodes }: { nodes: Node[] }): Promise<Machine[]> => {
    const bastion = await pinnedBastion();
    return Promise.all(nodes.map((node) => machineFor(node, bastion)));
  };

  return {
    verify: async (plan, context) => verifyLogins(await givenMachines(plan), context),
    givenMachines,

    async ensureSite(_request, context) {
      const bastion = await pinnedBastion();
      if (!bastion) return { endpoints: {} };
      const hostKey = await bastionKey(bastion, context);
      await pins.saveBastion({ address: bastion.host, hostKey });
      return { bastion: { ...bastion, hostKey }, endpoints: {} };
    },

    inspectSite: async ({ bastion }, context) => (bastion ? bastionKey(bastion, context).then(() => [], asDrift) : []),

    async ensureMachine({ node, site }, context) {
      const machine = await machineFor(node, site.bastion);
      const { hostKey, instanceId } = await withHost(machine, async (host) => {
        await waitForHost(host, context, PATIENCE_SECONDS, { patient: false });
        return identify(host, context);
      });
      await pins.saveNode({ name: node.name, address: node.address, ssh: node.ssh, hostKey, instanceId });
      return { ...machine, instanceId, login: { ...machine.login, hostKey } };
    },

    // Never undefined: from here, a host that is gone looks the same as one that is only switched off.
    async inspectMachine({ node, site }, context) {
      const pin = await pins.node(node.name);
      return withHost(await machineFor(node, site.bastion), (host) => identify(host, context)).then(
        ({ instanceId }) => (pin && pin.instanceId !== instanceId ? ["was rebuilt"] : []),
        asDrift,
      );
    },

    destroyMachine: (name) => pins.forgetNode(name),

    async list({ signal }) {
      const [known, bastion] = await Promise.all([pins.nodes(), pinnedBastion()]);
      const machines = await Promise.all(known.map((pin) => machineFor(pin, bastion)));
      return withHosts(machines, (hosts) =>
        Promise.all(
          known.map(async ({ name, instanceId }) => {
            const problems = await hosts
              .get(name)
              .hostKey({ signal })
              .then(() => [], asDrift);
            return { name, instanceId, running: problems.length === 0 };
          }),
        ),
      );
    },

    sweep: () => pins.forgetAll(),
    close: () => Promise.resolve(),
  };
};

function withHost<T>(machine: Machine, work: (host: SshHost) => Promise<T>): Promise<T> {
  return withHosts([machine], (hosts) => work(hosts.get(machine.name)));
}

/** Runs no command, since a bastion may allow only forwarding. */
function bastionKey(login: Login, { signal }: Context): Promise<string> {
  return withHost({ name: "the bastion", login }, (host) => host.hostKey({ signal }));
}

function asDrift(error: unknown): string[] {
  if (error instanceof LabError) return [error.message];
  throw error;
}
