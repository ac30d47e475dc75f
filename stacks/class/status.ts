import type { Context } from "../../engine/contracts/events.js";
import type { SeatLabel, SeatPower } from "../../engine/class/seat.js";
import type { MachineStatus } from "../../engine/contracts/target.js";
import { surveyLabs } from "../inventory.js";
import { type Classroom, labelOf } from "./classroom.js";

export interface SeatStatus extends SeatLabel {
  state: SeatPower;
  machines: MachineStatus[];
}

/** From one listing of the target. It reads no state, and dials no node. */
export async function classStatus(room: Classroom, context: Context): Promise<SeatStatus[]> {
  const labs = await surveyLabs(room.pattern.plan, context);
  const ours = new Map(labs.filter(({ mark }) => mark.class === room.id).map((lab) => [lab.mark.lab, lab]));
  return room.seats.map((seat) => {
    const label = labelOf(room, seat);
    const { mark = label, machines = [] } = ours.get(label.lab) ?? {};
    return { ...label, expires: mark.expires, state: powerOf(machines, room.pattern.plan.nodes.length), machines };
  });
}

function powerOf(machines: MachineStatus[], planned: number): SeatPower {
  const running = machines.filter((machine) => machine.running).length;
  if (machines.length === 0) return "missing";
  if (running === 0) return "stopped";
  return running < Math.max(machines.length, planned) ? "partial" : "running";
}
