import * as pulumi from "@pulumi/pulumi";
import { refusal } from "../../engine/contracts/error.js";
import type { Login, Machine } from "../../engine/contracts/host.js";
import { reveal } from "../../engine/workstation/secrets.js";
import { withoutStackTrace } from "../run-error.js";

interface Hop {
  host: string;
  port: number;
  user: string;
  hostKey: string;
  privateKey?: string;
  privateKeyPassword?: string;
  dialErrorLimit: number;
}

export type Connection = Hop & { proxy?: Hop };

// About five minutes on a refused port. The provider's own 10 tries end before a VM has booted.
const DIAL_ERRORS = 70;

/** A secret `connection` for @pulumi/command. Take the machine from Baseline, which has pinned its host key. */
export function connectionOf(machine: pulumi.Input<Machine>): pulumi.Output<Connection> {
  return pulumi.secret(machine).apply(({ name, login, bastion }) =>
    withoutStackTrace(() => ({
      ...hopOf(name, login),
      ...(bastion && { proxy: hopOf(`the bastion of ${name}`, bastion) }),
    })),
  );
}

function hopOf(subject: string, { host, port, user, hostKey, privateKey, passphrase }: Login): Hop {
  if (!hostKey) {
    throw refusal(
      "upstream.unpinned",
      `The host key of ${subject} is not known, and @pulumi/command would accept any.`,
      "Use the machines that Baseline returns, or give the login a hostKey.",
      subject,
    );
  }
  return {
    ...{ host, port, user, hostKey, dialErrorLimit: DIAL_ERRORS },
    ...(privateKey && { privateKey: `${reveal(privateKey).trimEnd()}\n` }),
    ...(privateKey && passphrase && { privateKeyPassword: reveal(passphrase) }),
  };
}
