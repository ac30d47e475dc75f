import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import type { Failure } from "../api.js";

// Storage belongs to one origin, port included, which a cookie does not.
const TOKEN = "labwright.token";

export const SIGNED_OUT = "labwright-signed-out";

export const session = {
  token: (): string | null => localStorage.getItem(TOKEN),
  begin: (token: string): void => localStorage.setItem(TOKEN, token),
  end(why?: Failure): void {
    localStorage.removeItem(TOKEN);
    dispatchEvent(new CustomEvent(SIGNED_OUT, { detail: why }));
  },
};

/** A status of 0 means that the portal did not answer. */
export class Failed extends Error implements Failure {
  constructor(
    message: string,
    readonly status = 400,
    readonly fix?: string,
  ) {
    super(message);
  }
}

/** A Blob is sent as it is, and anything else as JSON. */
export async function send(method: string, path: string, body?: object): Promise<Response> {
  const token = session.token();
  const isJson = body !== undefined && !(body instanceof Blob);
  const response = await fetch(`/api${path}`, {
    method,
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(isJson && { "content-type": "application/json" }),
    },
    body: isJson ? JSON.stringify(body) : body,
    credentials: "same-origin",
  }).catch(() => Promise.reject(new Failed("The portal does not answer.", 0)));
  if (response.ok) return response;
  const { error } = (await response.json().catch(() => ({}))) as { error?: Failure };
  const failure = new Failed(error?.message ?? "The portal does not answer.", error ? response.status : 0, error?.fix);
  if (response.status === 401 && token && token === session.token() && path !== "/sign-in") session.end(failure);
  throw failure;
}

export async function call<T>(method: string, path: string, body?: object): Promise<T> {
  return (await send(method, path, body)).json() as Promise<T>;
}

export async function download(name: string, method: string, path: string): Promise<void> {
  const href = URL.createObjectURL(await (await send(method, path)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export interface Polled<T> {
  /** The last that came. */
  value?: T;
  failure?: Failed;
  refresh: () => void;
}

/** Without `pause`, it asks once. */
export function usePoll<T>(path: string, pause?: (value?: T) => number): Polled<T> {
  const [state, setState] = useState<{ path?: string; value?: T; failure?: Failed }>({});
  const [round, setRound] = useState(0);
  const latest = useRef(pause);
  latest.current = pause;
  useEffect(() => {
    let [isOver, timer] = [false, 0];
    async function ask(): Promise<void> {
      const next = await call<T>("GET", path).then(
        (value) => ({ value, failure: undefined }),
        (failure: Failed) => ({ failure }),
      );
      if (isOver) return;
      setState((old) => ({ ...(old.path === path && old), ...next, path }));
      if (latest.current)
        timer = setTimeout(() => void ask(), latest.current("value" in next ? next.value : undefined));
    }
    void ask();
    return () => ((isOver = true), clearTimeout(timer));
  }, [path, round]);
  return { ...(state.path === path && state), refresh: useCallback(() => setRound((old) => old + 1), []) };
}

/** Runs work for a button, and keeps what went wrong. */
export function useTry(): {
  failure?: Failed;
  isBusy: boolean;
  attempt: (work: () => Promise<unknown>) => void;
  clear: () => void;
} {
  const [state, setState] = useState<{ failure?: Failed; isBusy: boolean }>({ isBusy: false });
  function attempt(work: () => Promise<unknown>): void {
    setState({ isBusy: true });
    work().then(
      () => setState({ isBusy: false }),
      (failure: Failed) => setState({ isBusy: false, failure }),
    );
  }
  return { ...state, attempt, clear: () => setState({ isBusy: false }) };
}
