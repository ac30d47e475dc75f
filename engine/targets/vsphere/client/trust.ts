import { Agent, type RequestOptions } from "node:https";
import type { Duplex } from "node:stream";
import { connect, type ConnectionOptions, type TLSSocket } from "node:tls";
import { LabError, messageOf } from "../../../contracts/error.js";
import { patience } from "../../../workstation/patience.js";
import { readText } from "../../../workstation/user-text.js";
import { vsphereError } from "./faults.js";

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
  constructor(private readonly trust: Trust) {
    super({ keepAlive: true, maxSockets: 8, ca: trust.caFile === undefined ? undefined : readCa(trust.caFile) });
  }

  override createConnection(options: RequestOptions, done?: (error: Error | null, socket: Duplex) => void): undefined {
    const seconds = CONNECT_SECONDS * patience();
    const socket = connect({ ...(options as ConnectionOptions), rejectUnauthorized: false });
    const silence = new Error(`no answer within ${seconds} s`);
    const timer = setTimeout(() => socket.destroy(silence), seconds * 1000);
    const server = `${options.host}:${options.port}`;
    const fail = (error: Error): void => {
      clearTimeout(timer);
      done?.(error instanceof LabError ? error : unreachable(server, error), socket);
    };
    socket.once("error", fail).once("secureConnect", () => {
      const refusal = this.judge(server, socket);
      if (refusal) return void socket.destroy(refusal);
      clearTimeout(timer);
      done?.(null, socket.off("error", fail));
    });
    return undefined;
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

function unreachable(server: string, error: Error): LabError {
  const cause = error instanceof AggregateError ? messageOf(error.errors[0]) : error.message;
  const fix = "Check target.server, and that this machine can reach that address: DNS, VPN and firewalls.";
  return vsphereError("unreachable", `Cannot connect to ${server}: ${cause}`, fix);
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
