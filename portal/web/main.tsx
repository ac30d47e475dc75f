import { render, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Failure, Me } from "../api.js";
import { Classroom } from "./classroom.js";
import { call, session, SIGNED_OUT, usePoll, useTry } from "./http.js";
import { Empty, Problem } from "./parts.js";
import { Workspace } from "./workspace.js";

/** Takes it out of the address bar and the history. */
function takeCode(): string | undefined {
  const [, code] = /^#code=(.*)/.exec(location.hash) ?? [];
  if (code !== undefined) history.replaceState(null, "", "/");
  return code;
}

function App(): VNode {
  const [visit, setVisit] = useState<{ code?: string; why?: Failure }>(() => ({ code: takeCode() }));
  useEffect(() => {
    addEventListener("hashchange", () => setVisit({ code: takeCode() }));
    addEventListener(SIGNED_OUT, (event) =>
      setVisit({ why: (event as CustomEvent<Failure | null>).detail ?? undefined }),
    );
  }, []);
  const token = session.token();
  if (visit.code !== undefined || !token) return <SignIn key={visit.code} {...visit} onDone={() => setVisit({})} />;
  return <SignedIn key={token} seat={Number(/^#seat=(\d+)/.exec(location.hash)?.[1]) || undefined} />;
}

function SignedIn({ seat }: { seat?: number }): VNode {
  const { value: me, failure } = usePoll<Me>("/me", (known) => (known ? 600_000 : 2000));
  useEffect(() => void (me && (document.title = `${me.name} · Labwright`)), [me]);
  if (!me) return <Empty title={failure ? `${failure.message} Trying again…` : "Signing you in…"} />;
  const number = me.seat ?? seat;
  return number ? <Workspace key={number} me={me} number={number} /> : <Classroom me={me} />;
}

function SignIn({ code, why, onDone }: { code?: string; why?: Failure; onDone: () => void }): VNode {
  const [typed, setTyped] = useState("");
  const { failure, isBusy, attempt } = useTry();
  const signIn = (code: string): void =>
    attempt(async () => {
      session.begin((await call<{ token: string }>("POST", "/sign-in", { code })).token);
      onDone();
    });
  useEffect(() => void (code && signIn(code)), []);
  return (
    <main class="sign-in">
      <form onSubmit={(event) => (event.preventDefault(), signIn(typed))}>
        <p class="brand">Labwright</p>
        <h1>Sign in to your lab</h1>
        <label for="code">The code on your card</label>
        <input
          id="code"
          required
          autofocus
          autocomplete="off"
          spellcheck={false}
          placeholder="xxxx-xxxx-xxxx-xxxx"
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
        <Problem failure={failure ?? why} />
        <button class="primary" disabled={isBusy}>
          {isBusy ? "Signing in…" : "Sign in"}
        </button>
        <p class="faint">If you have started the portal yourself, open the link that it has printed.</p>
      </form>
    </main>
  );
}

render(<App />, document.body);
