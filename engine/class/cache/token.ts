// The cache serves every seat all that its login can read, so that must be only what anyone can.
import { uniq } from "es-toolkit";
import { LabError, outage, refusal } from "../../contracts/error.js";
import type { Context } from "../../contracts/events.js";
import type { ImageCachePlan } from "../../contracts/plan.js";
import { postJson } from "../../workstation/http.js";
import { reveal } from "../../workstation/secrets.js";

const HUB = "https://hub.docker.com";
const PUBLIC_ONLY = "repo:public_read";
const FIX =
  "On Docker Hub, make a personal access token with the permission Public Repo Read-only, and give that as imageCache.token.";

/** Docker Hub exchanges it for a session, which names the token's permissions. Where it does not, the token is refused. */
export async function requirePublicToken({ user, token }: ImageCachePlan, context: Context, hub = HUB): Promise<void> {
  if (!token) return;
  const refuse = (problem: string): LabError =>
    refusal("cache.token", `imageCache.token ${problem}.`, FIX, "imageCache.token");
  const secret = reveal(token);
  if (!/^dckr_pat_[\w-]+$/.test(secret)) throw refuse("is not a personal access token");
  const { status, text } = await postJson(`${hub}/v2/auth/token`, { identifier: user, secret }, context);
  if (status === 401) throw refuse(`is not accepted by Docker Hub for ${user}`);
  if (status !== 200)
    throw outage(
      "cache.token",
      `Docker Hub answers the login of ${user} with HTTP ${status}.`,
      "Run the command again later.",
    );
  const claims = Buffer.from(/"access_token": ?"[\w-]+\.([\w-]+)\./.exec(text)?.[1] ?? "", "base64url").toString();
  const scopes = uniq(/"scope": ?(\[[^\]]*\]|"[^"]*")/.exec(claims)?.[1]?.match(/[\w:]+/g) ?? []);
  if (scopes.join() === PUBLIC_ONLY) return;
  throw refuse(
    scopes.length > 0
      ? `has the permissions ${scopes.join(", ")}, which every student would get`
      : "has permissions that Docker Hub does not tell",
  );
}
