import { refusal } from "../contracts/error.js";

const MOST = 100;

/** The user's factor on every deadline that Labwright chooses itself. */
export function patience(): number {
  const text = process.env.LABWRIGHT_PATIENCE?.trim();
  const factor = text ? Number(text) : 1;
  if (factor >= 1 && factor <= MOST) return factor;
  throw refusal(
    "patience.invalid",
    `LABWRIGHT_PATIENCE is "${text}", which is not a number from 1 to ${MOST}.`,
    "Set it to how many times longer Labwright should wait, such as 3, or unset it.",
    "LABWRIGHT_PATIENCE",
  );
}
