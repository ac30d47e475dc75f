// Causes that the install finds by itself, from what only it can see. They stand here for `explain`.
import type { Cause } from "../../../doctor/cause.js";

const told = { area: "installer" } as const satisfies Partial<Cause>;

export const installerCauses: Cause[] = [
  {
    ...told,
    id: "agent.validation",
    title: "A host fails the installer's validation",
    explanation:
      "The agent installer starts only once every host passes, and waits an hour for that. A failure that cannot pass by itself, such as too little memory or a disk without a UUID, ends the wait at once. Any other does after ten minutes.",
    hint: "What does the installer say of each host?",
  },
  {
    ...told,
    id: "agent.host-failed",
    title: "The install has stopped on a host",
    explanation:
      "The installer reports an error there, or waits for a person, as when the host has booted the ISO again in place of its disk.",
    hint: "Look at the VM's console. What has it booted?",
  },
  {
    ...told,
    id: "agent.media-expired",
    proof: "recording",
    title: "The ISO's certificates have expired",
    explanation:
      "They last a day. An install that has not brought the API up by then loops for ever. An ISO of over twelve hours is built anew, as long as no VM has been made from it.",
    hint: "When was the ISO built?",
  },
];
