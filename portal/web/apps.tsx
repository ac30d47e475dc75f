import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { AppLink } from "../api.js";
import { call, usePoll, useTry } from "./http.js";
import { Problem } from "./parts.js";
import type { Desk } from "./workspace.js";

export function Apps({ seat, path }: Desk): VNode {
  const { value: apps, failure } = usePoll<AppLink[]>(`${path}/apps`, () => 5000);
  const [ports, setPorts] = useState<AppLink[]>([]);
  const [logins, setLogins] = useState<{ user: string; password: string }[]>();
  const trying = useTry();

  function addPort(event: Event & { currentTarget: HTMLFormElement }): void {
    event.preventDefault();
    const given = Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>;
    trying.attempt(async () => {
      const { url } = await call<{ url: string }>("GET", `${path}/port?${new URLSearchParams(given)}`);
      setPorts([
        ...ports.filter((one) => one.url !== url),
        { title: `Port ${given.port}`, detail: `On ${given.node}`, url },
      ]);
    });
  }
  const all = [...(apps ?? []), ...ports];
  return (
    <>
      <h2>Your applications</h2>
      <Problem failure={trying.failure ?? failure} />
      <ul class="list">
        {all.map(({ title, detail, url }) => (
          <li key={url}>
            <a href={url} target="_blank" rel="noopener noreferrer">
              {title} ↗
            </a>
            <span class="faint">{detail}</span>
          </li>
        ))}
        {all.length === 0 && !failure && (
          <li class="faint">
            {apps ? "None yet. Each Ingress and each NodePort that you make appears here." : "Asking the cluster…"}
          </li>
        )}
      </ul>
      {apps?.some(({ title }) => title === "Rancher") &&
        (logins?.map(({ user, password }) => (
          <p>
            User <code>{user}</code>, password <code>{password}</code>
          </p>
        )) ?? (
          <button onClick={() => trying.attempt(async () => setLogins(await call("POST", `${path}/logins`, {})))}>
            Show Rancher’s password
          </button>
        ))}
      <h2>Any other port</h2>
      <form class="row" onSubmit={addPort}>
        <select name="node" aria-label="Node">
          {seat.nodes.map(({ name }) => (
            <option>{name}</option>
          ))}
        </select>
        <input name="port" type="number" min={1} max={65535} required aria-label="Port" placeholder="8080" />
        <label>
          <input name="tls" type="checkbox" /> HTTPS
        </label>
        <button>Make a link</button>
      </form>
    </>
  );
}
