import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { LIMITS, type FileEntry, type FileView } from "../api.js";
import { call, download, Failed, useTry } from "./http.js";
import { Dialog, Problem } from "./parts.js";
import type { Desk } from "./workspace.js";

interface Draft {
  path: string;
  text: string;
  saved: string;
  version: string;
  /** A text area knows only line feeds. */
  hasCrlf: boolean;
}

const parentOf = (path: string): string => path.replace(/\/[^/]*\/?$/, "") || "/";
const sizeOf = (bytes: number): string =>
  bytes < 1e3 ? `${bytes} B` : bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;

export function Files({ seat, path: base, isShown }: Desk & { isShown: boolean }): VNode {
  const [node, setNode] = useState(seat.nodes[0]?.name ?? "");
  const [folder, setFolder] = useState<{ path: string; entries?: FileEntry[]; isCut?: boolean }>({ path: "/root" });
  const [draft, setDraft] = useState<Draft>();
  const [question, setQuestion] = useState<{
    title: string;
    text: string;
    action: string;
    work: () => Promise<unknown>;
  }>();
  const [newName, setNewName] = useState<string>();
  const { failure, isBusy, attempt, clear } = useTry();
  const url = (route: string, path: string, version = "none"): string =>
    `${base}/${route}?${new URLSearchParams({ node, path, version })}`;
  const inFolder = (name: string): string =>
    name.startsWith("/") ? name : `${folder.path.replace(/\/$/, "")}/${name}`;
  const isDirty = draft !== undefined && draft.text !== draft.saved;

  async function open(path: string): Promise<void> {
    const view = await call<FileView>("GET", url("file", path));
    if ("entries" in view) return (setFolder({ path, ...view }), setDraft(undefined));
    const text = view.text.replaceAll("\r\n", "\n");
    setDraft({ path, text, saved: text, version: view.version, hasCrlf: text !== view.text });
  }
  /** Asks before it overwrites what someone else has written. */
  async function put(path: string, content: Blob, version: string, then: (version: string) => unknown): Promise<void> {
    if (content.size > LIMITS.transferredMegabytes * 1e6)
      throw new Failed(`A file may have ${LIMITS.transferredMegabytes} MB at most.`);
    try {
      await then((await call<{ version: string }>("PUT", url("file", path, version), content)).version);
    } catch (error) {
      if (!(error instanceof Failed) || error.status !== 409) throw error;
      setQuestion({
        title: "Overwrite it?",
        text: error.message,
        action: "Overwrite",
        work: () => put(path, content, "any", then),
      });
    }
  }
  function save(): void {
    if (!draft) return;
    const content = new Blob([draft.hasCrlf ? draft.text.replaceAll("\n", "\r\n") : draft.text]);
    attempt(() =>
      put(draft.path, content, draft.version, (version) =>
        setDraft((now) => now && { ...now, saved: draft.text, version }),
      ),
    );
  }
  function close(): void {
    const work = (): Promise<void> => (setDraft(undefined), open(folder.path));
    if (isDirty)
      setQuestion({ title: "Close without saving?", text: "Your changes are lost.", action: "Discard them", work });
    else attempt(work);
  }
  const fetchFile = (path: string): void =>
    attempt(() => download(path.replace(/.*\//, ""), "GET", url("download", path)));

  useEffect(() => void (isShown && !draft && attempt(() => open(folder.path))), [isShown, node]);
  useEffect(() => {
    const warn = (event: Event): void => void (isDirty && event.preventDefault());
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [isDirty]);

  const entries = folder.entries?.toSorted(
    (one, other) => Number(other.isFolder) - Number(one.isFolder) || one.name.localeCompare(other.name),
  );
  return (
    <div class="files">
      {draft ? (
        <div class="row">
          <button onClick={close}>← Files</button>
          <code class="gap">
            {node}:{draft.path}
          </code>
          <span class="faint" role="status">
            {isDirty || draft.version === "none" ? "Not saved" : "Saved"}
          </span>
          <button class="primary" disabled={isBusy} onClick={save}>
            Save
          </button>
        </div>
      ) : (
        <form
          class="row"
          onSubmit={(event) => (
            event.preventDefault(),
            attempt(() => open((event.currentTarget.elements.namedItem("path") as HTMLInputElement).value))
          )}
        >
          <select aria-label="Node" value={node} onChange={(event) => setNode(event.currentTarget.value)}>
            {seat.nodes.map(({ name }) => (
              <option>{name}</option>
            ))}
          </select>
          <input
            class="gap"
            name="path"
            aria-label="Path"
            key={folder.path}
            defaultValue={folder.path}
            spellcheck={false}
          />
          <button type="button" onClick={() => setNewName("")}>
            New file
          </button>
          <label class="button">
            Upload
            <input
              type="file"
              class="unseen"
              onChange={({ currentTarget }) => {
                const file = currentTarget.files?.[0];
                if (file) attempt(() => put(inFolder(file.name), file, "none", () => open(folder.path)));
                currentTarget.value = "";
              }}
            />
          </label>
        </form>
      )}
      <Problem failure={failure} onClose={clear} />
      {draft ? (
        <textarea
          aria-label="The file's text"
          spellcheck={false}
          wrap="off"
          value={draft.text}
          onInput={(event) => setDraft({ ...draft, text: event.currentTarget.value })}
          onKeyDown={(event) =>
            (event.ctrlKey || event.metaKey) && event.key === "s" && (event.preventDefault(), save())
          }
        />
      ) : (
        <ul class="list" aria-busy={isBusy}>
          {folder.path !== "/" && entries && (
            <li>
              <button class="link" onClick={() => attempt(() => open(parentOf(folder.path)))}>
                ../
              </button>
            </li>
          )}
          {entries?.map(({ name, isFolder, bytes }) => (
            <li key={name}>
              <button class="link" onClick={() => attempt(() => open(inFolder(name)))}>
                {name}
                {isFolder && "/"}
              </button>
              <span class="gap" />
              {!isFolder && <span class="faint">{sizeOf(bytes)}</span>}
              {!isFolder && (
                <button class="quiet" aria-label={`Download ${name}`} onClick={() => fetchFile(inFolder(name))}>
                  Download
                </button>
              )}
            </li>
          ))}
          {!entries?.length && !failure && (
            <li class="faint">{entries ? "This folder is empty." : "Reading the folder…"}</li>
          )}
          {folder.isCut && <li class="faint">It has more files. Type a path above to open one.</li>}
        </ul>
      )}
      {question && (
        <Dialog {...question} isDangerous onAgree={() => attempt(question.work)} onClose={() => setQuestion(undefined)}>
          <p>{question.text}</p>
        </Dialog>
      )}
      {newName !== undefined && (
        <Dialog
          title="New file"
          action="Create"
          onAgree={() => setDraft({ path: inFolder(newName), text: "", saved: "", version: "none", hasCrlf: false })}
          onClose={() => setNewName(undefined)}
        >
          <label>
            Name
            <input required value={newName} onInput={(event) => setNewName(event.currentTarget.value)} />
          </label>
        </Dialog>
      )}
    </div>
  );
}
