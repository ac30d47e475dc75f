import type { PortalOptions } from "../../portal/serve.js";
import { parseDeadline, parseOrigin, parsePort } from "../options.js";
import { defineVerb, Verb, type CommonOptions, type Outcome, type Run } from "../verb.js";

export function register(program: Verb): void {
  definePortal(program, "serve a workspace for the lab in a browser, until Ctrl-C", "lab");
}

export function definePortal(parent: Verb, description: string, kind: "lab" | "class"): void {
  defineVerb(parent, "portal", description)
    .option("--host <address>", "where to listen. Any address but 127.0.0.1 takes TLS, or a proxy", "127.0.0.1")
    .option("--port <port>", "0 takes a free one", parsePort, 8421)
    .option("--url <url>", "the portal's address for its users, where this machine's name is not", parseOrigin)
    .option("--cert <file>", "the site's certificate, in PEM; by default one is made")
    .option("--key <file>", "that certificate's key")
    .option("--proxy <url>", "the HTTPS address of a proxy in front of it, which does the TLS", parseOrigin)
    .option("--apps-domain <domain>", "a domain whose every name leads here, for the students' applications")
    .option(
      "--allow-local",
      "serve containers of this machine to other machines, although their root can become its root",
    )
    .option("--lessons <folder>", "also offer the lessons in this folder")
    .option("--interval <time>", "the pause between two rounds of the gates", parseDeadline, 60)
    .option("--revoke", "first end your own code, and all sessions that were begun with it")
    .perform(async (options: CommonOptions & PortalOptions, run: Run): Promise<Outcome> => {
      const [{ servePortal }, { classSite, labSite }] = await Promise.all([
        import("../../portal/serve.js"),
        import("../../portal/site.js"),
      ]);
      const site = kind === "class" ? classSite(options.file) : await labSite(options.file, run);
      const students =
        kind === "class" ? ["Students sign in with the codes of `labwright class cards` or `class codes`."] : [];
      await servePortal(site, options, run, ({ url, notes }) =>
        run.announce({
          json: { url },
          text: [
            `Open ${url}`,
            "That link signs you in, so keep it to yourself.",
            ...students,
            ...notes,
            "Press Ctrl-C to stop.",
          ].join("\n"),
        }),
      );
      return { json: {}, text: "" };
    });
}
