import type { Readable } from "node:stream";
import { isTransient, type LabError } from "../../../contracts/error.js";
import type { Secret } from "../../../contracts/secret.js";
import { reveal } from "../../../workstation/secrets.js";
import { Fault, isFault, vsphereError } from "./faults.js";
import { send, type HttpReply } from "./http.js";
import { RestSession } from "./rest.js";
import { request, type Arguments, type Method } from "./schema.js";
import { TrustingAgent, type Trust } from "./trust.js";
import { parseXml, toEnvelope, type Ref, type XmlNode } from "./xml.js";

// All that we send is older than this, and later servers still speak it.
const API_VERSION = "7.0.0.0";
export const SERVICE_INSTANCE: Ref = { type: "ServiceInstance", id: "ServiceInstance" };
const LOGOUT_SECONDS = 10;

export interface Connection extends Trust {
  server: string;
  user: string;
  password: Secret;
}

type Service =
  | "rootFolder"
  | "propertyCollector"
  | "viewManager"
  | "searchIndex"
  | "authorizationManager"
  | "ovfManager"
  | "fileManager"
  | "virtualDiskManager"
  | "licenseManager";

interface Channel {
  version: string;
  cookie?: string;
}

interface Login extends Channel {
  content: XmlNode;
  key: string;
}

/** One login to a vCenter, made on first use, shared by concurrent callers, and made again when it expires. */
export class Session {
  private agent?: TrustingAgent;
  private login?: Promise<Login>;
  private restSession?: RestSession;

  constructor(readonly connection: Connection) {}

  async service(name: Service): Promise<Ref> {
    return (await this.current()).content.ref(name)!;
  }

  async isStandalone(): Promise<boolean> {
    return (await this.current()).content.text("about", "apiType") !== "VirtualCenter";
  }

  /** The password has been accepted by then, so a wrong one is not tried twice. */
  async rest(): Promise<RestSession> {
    await this.current();
    return (this.restSession ??= new RestSession(this.connection, this.connections()));
  }

  /** Returns the response element. Arguments that hold the login's key are given as a function of it. */
  async call<M extends Method>(
    method: M,
    self: Ref,
    args: Arguments<M> | ((key: string) => Arguments<M>),
    signal?: AbortSignal,
  ): Promise<XmlNode> {
    for (let renewed = false; ; renewed = true) {
      // An interrupted caller must not log in again after `close`.
      signal?.throwIfAborted();
      const pending = this.current();
      const login = await pending;
      try {
        const message = request(method, self, typeof args === "function" ? args(login.key) : args);
        return (await this.exchange(login, message, signal)).response;
      } catch (error) {
        if (renewed || !isFault(error, "NotAuthenticated")) throw error;
        if (this.login === pending) this.login = undefined;
      }
    }
  }

  /** Changes when the login is made again. */
  async loginKey(): Promise<string> {
    return (await this.current()).key;
  }

  /** Streams a file to vCenter with the login's cookie, and returns the HTTP status. */
  async put(path: string, body: Readable, bytes: number, signal: AbortSignal): Promise<number> {
    signal.throwIfAborted();
    const { cookie } = await this.current();
    const headers = {
      "Content-Type": "application/octet-stream",
      "Content-Length": bytes,
      ...(cookie && { Cookie: cookie }),
    };
    return (await send(this.url(path), { agent: this.connections(), method: "PUT", headers, body, signal })).status;
  }

  async close(): Promise<void> {
    const pending = this.login;
    this.login = undefined;
    await this.restSession?.close();
    try {
      const login = await pending;
      const logout = login && request("Logout", login.content.ref("sessionManager")!, {});
      if (logout) await this.exchange(login, logout, AbortSignal.timeout(LOGOUT_SECONDS * 1000));
    } catch {
      // There was no login, or it will expire by itself. Neither should hide the outcome of the run.
    }
    this.agent?.destroy();
  }

  /** A refusal is remembered, because a few more tries would lock the account. */
  private current(): Promise<Login> {
    this.login ??= this.logIn().catch((error: unknown) => {
      if (isTransient(error)) this.login = undefined;
      throw error;
    });
    return this.login;
  }

  private async logIn(): Promise<Login> {
    const { server, user, password } = this.connection;
    const credentials = { userName: user, password: reveal(password) };
    const channel = { version: await this.chooseVersion() };
    const { response } = await this.exchange(channel, request("RetrieveServiceContent", SERVICE_INSTANCE, {}));
    const content = response.get("returnval")!;
    try {
      const reply = await this.exchange(channel, request("Login", content.ref("sessionManager")!, credentials));
      return { ...channel, content, cookie: reply.cookie, key: reply.response.text("returnval", "key") };
    } catch (error) {
      if (!isFault(error, "InvalidLogin")) throw error;
      const fix =
        "Correct target.user (as name@domain) or the password. It was tried once, as more tries can lock the account.";
      throw vsphereError("login", `${server} refused the user name or password of ${user}.`, fix);
    }
  }

  private async chooseVersion(): Promise<string> {
    const reply = await send(this.url("/sdk/vimServiceVersions.xml"), { agent: this.connections(), method: "GET" });
    const namespaces = parseXml(reply.body)?.all("namespace");
    const vim = namespaces?.find((namespace) => namespace.text("name") === "urn:vim25");
    if (!vim) throw this.notSoap(reply);
    const older = vim.items("priorVersions").map((version) => version.value);
    return older.includes(API_VERSION) ? API_VERSION : vim.text("version");
  }

  private async exchange(
    { version, cookie }: Channel,
    message: XmlNode,
    signal?: AbortSignal,
  ): Promise<{ response: XmlNode; cookie?: string }> {
    const headers = {
      "Content-Type": "text/xml; charset=utf-8",
      SOAPAction: `urn:vim25/${version}`,
      "User-Agent": "labwright",
      ...(cookie && { Cookie: cookie }),
    };
    const body = toEnvelope(message);
    const reply = await send(this.url("/sdk"), { agent: this.connections(), method: "POST", headers, body, signal });
    const response = parseXml(reply.body)?.get("Body")?.children[0];
    if (!response) throw this.notSoap(reply);
    const fault = faultIn(`run ${message.name}`, response);
    if (fault) throw fault;
    const granted = reply.headers["set-cookie"]?.find((line) => line.startsWith("vmware_soap_session="));
    return { response, cookie: granted?.split(";")[0] };
  }

  private notSoap({ status }: HttpReply): LabError {
    const { server } = this.connection;
    if ([502, 503, 504].includes(status)) {
      const fix = "vCenter may be starting or overloaded. Run the command again later.";
      return vsphereError("unavailable", `${server} answered with HTTP ${status}.`, fix, true);
    }
    const message = `${server} answered with HTTP ${status}, and not as a vCenter does.`;
    return vsphereError("not-vcenter", message, "Set target.server to the vCenter's own host name.");
  }

  private url(path: string): URL {
    return new URL(path, `https://${this.connection.server}`);
  }

  private connections(): TrustingAgent {
    return (this.agent ??= new TrustingAgent(this.connection));
  }
}

function faultIn(action: string, response: XmlNode): Fault | undefined {
  if (response.name === "Fault") return new Fault(action, response.items("detail")[0], response.text("faultstring"));
  // A read with an expired login succeeds, and reports the fault in place of each property.
  const missing = (response.get("returnval")?.all("objects") ?? []).flatMap((object) => object.all("missingSet"));
  const expired = missing.find((entry) => entry.get("fault", "fault")?.kind === "NotAuthenticated");
  return expired && Fault.localized(action, expired.get("fault"));
}
