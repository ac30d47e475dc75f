// The questions before a lesson or a fault is started.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Offers } from "../api.js";
import { usePoll } from "./http.js";
import { Dialog, Notice, Problem } from "./parts.js";

interface Props {
  /** Such as "3 seats". */
  whom: string;
  onChoose: (given: object) => void;
  onClose: () => void;
}

export function LessonChoice({ whom, onChoose, onClose }: Props): VNode {
  const { value: offers, failure } = usePoll<Offers>("/offers");
  const [[id, setId], [restart, setRestart]] = [useState(""), useState(false)];
  const lessons = offers?.lessons ?? [];
  const lesson = lessons.find((one) => one.id === id);
  return (
    <Dialog
      title={`Start a lesson on ${whom}`}
      action="Start"
      onAgree={() => onChoose({ name: id, restart })}
      onClose={onClose}
    >
      <Problem failure={failure} />
      <label>
        Lesson
        <select required value={id} onChange={(event) => setId(event.currentTarget.value)}>
          <option value="">{offers ? "Choose…" : "Loading…"}</option>
          {[...new Set(lessons.map(({ course }) => course))].map((course) => (
            <optgroup label={course}>
              {lessons
                .filter((one) => one.course === course)
                .map((one) => (
                  <option value={one.id}>{one.title}</option>
                ))}
            </optgroup>
          ))}
        </select>
      </label>
      {lesson && <p class="faint">{lesson.description}</p>}
      {lesson && !lesson.isOurs && (lesson.scripts.length > 0 || offers?.isNoSandbox) && (
        <Notice tone="warn">
          {lesson.scripts.length > 0 && (
            <p>It runs these scripts unseen, as root on the first node: {lesson.scripts.join(", ")}.</p>
          )}
          {offers?.isNoSandbox && <p>These nodes are no sandbox. Start only a lesson that you trust.</p>}
        </Notice>
      )}
      <label>
        <input type="checkbox" checked={restart} onChange={() => setRestart(!restart)} /> Forget any earlier progress in
        it
      </label>
    </Dialog>
  );
}

export function FaultChoice({ whom, onChoose, onClose }: Props): VNode {
  const { value: offers, failure } = usePoll<Offers>("/offers");
  const [id, setId] = useState("");
  return (
    <Dialog
      title={`Break ${whom}`}
      action="Inject"
      isDangerous
      onAgree={() => onChoose({ name: id || undefined })}
      onClose={onClose}
    >
      <Problem failure={failure} />
      <label>
        Fault
        <select value={id} onChange={(event) => setId(event.currentTarget.value)}>
          <option value="">A random one for each seat</option>
          {offers?.faults.map((fault) => (
            <option value={fault.id}>{fault.does}</option>
          ))}
        </select>
      </label>
      <p class="faint">
        Students see the symptoms, and their doctor gives only hints. This page shows the cause, so mind the projector.
      </p>
    </Dialog>
  );
}
