import { once } from "node:events";
import { Agent, type RequestOptions } from "node:https";
import type { Duplex } from "node:stream";
import { connect, type ConnectionOptions, type TLSSocket } from "node:tls";
import { uniq } from "es-toolkit";
import { getProxyForUrl } from "proxy-from-env";
import { LabError, messageOf } from "../../../contracts/error.js";
import { patience } from "../../../workstation/patience.js";
import { readText } from "../../../workstation/user-text.js";
import { vsphereError } from "./faults.js";
import { tunnelThrough } from "./proxy.js";

const CONNECT_SECONDS = 20;

/** With neither, Node's own certificate authorities decide. */
export interface Trust {
  /** SHA-256, or the SHA-1 that vCenter gives for its hosts. */
  thumbprint?: string;
  caFile?: string;
}

/**
 * Hands a connection to a request only once the server has proved itself, so that nothing is sent to the wrong one.
 * `checkServerIdentity` cannot do this: Node skips it for a certificate that no authority vouches for.
 */
export class TrustingAgent extends Agent {
  private needsProxy = false;

  constructor(private readonly trust: Trust) {
    super({ keepAlive: true, maxSockets: 8, ca: trust.caFile === undefined ? undefined : readCa(trust.caFile) });
  }

  override createConnection(options: RequestOptions, done?: (error: Error | null, socket: Duplex) => void): undefined {
    this.open(options).then(
      (socket) => done?.(null, socket),
      (error: Error) => done?.(error, undefined as never),
    );
    return undefined;
  }

  /** HTTPS_PROXY is usually meant for the internet, so it is used only where there is no direct way. */
  async open(options: Pick<RequestOptions, "host" | "port">): Promise<TLSSocket> {
    const server = `${options.host}:${options.port}`;
    const proxy = getProxyForUrl(`https://${server}`);
    const reasons: string[] = [];
    for (const through of this.needsProxy && proxy ? [proxy] : uniq(["", proxy])) {
      try {
        const tunnel = through && { socket: await tunnelThrough(through, server, CONNECT_SECONDS * patience()) };
        const socket = await this.secure(server, { ...this.options, ...options, ...tunnel } as ConnectionOptions);
        this.needsProxy = through !== "";
        return socket;
      } catch (error) {
        if (error instanceof LabError) throw error;
        const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
        reasons.push(through ? `through the proxy ${new URL(through).host}: ${cause}` : cause);
      }
    }
    const fix =
      "Check target.server, and that this machine can reach that address: DNS, VPN, firewalls and HTTPS_PROXY.";
    throw vsphereError("unreachable", `Cannot connect to ${server}: ${reasons.join("; ")}`, fix);
  }

  private async secure(server: string, options: ConnectionOptions): Promise<TLSSocket> {
    const seconds = CONNECT_SECONDS * patience();
    const socket = connect({ ...options, rejectUnauthorized: false });
    const timer = setTimeout(() => socket.destroy(new Error(`no answer within ${seconds} s`)), seconds * 1000);
    await once(socket, "secureConnect").finally(() => clearTimeout(timer));
    const refusal = this.judge(server, socket);
    if (!refusal) return socket;
    socket.destroy();
    throw refusal;
  }

  private judge(server: string, socket: TLSSocket): LabError | undefined {
    const { fingerprint, fingerprint256 } = socket.getPeerCertificate();
    const { thumbprint, caFile } = this.trust;
    const trusted = thumbprint
      ? [fingerprint, fingerprint256].some((seen) => digits(seen) === digits(thumbprint))
      : socket.authorized;
    if (trusted) return undefined;
    const reason = thumbprint
      ? "does not match the pinned thumbprint"
      : `is not trusted${caFile ? ` by ${caFile}` : ""} (${String(socket.authorizationError)})`;
    return vsphereError(
      "certificate",
      `The certificate of ${server} ${reason}, so nothing was sent. Its SHA-256 thumbprint is ${fingerprint256}.`,
      "If the administrator confirms that thumbprint, set it as target.thumbprint. Or name the right CA as target.caFile.",
    );
  }
}

function digits(thumbprint: string): string {
  return thumbprint.replaceAll(":", "").toUpperCase();
}

function readCa(file: string): string {
  const fix = "Set target.caFile to a PEM file that holds vCenter's CA certificate.";
  let text: string;
  try {
    text = readText(file);
  } catch (error) {
    throw vsphereError("certificate", `Cannot read the CA file: ${messageOf(error)}`, fix);
  }
  if (text.includes("-----BEGIN CERTIFICATE-----")) return text;
  throw vsphereError("certificate", `${file} holds no PEM certificate.`, fix);
}
