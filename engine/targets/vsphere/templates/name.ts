import { refusal } from "../../../contracts/error.js";
import type { VsphereSettings } from "../description.js";

/** Only a lab whose machines boot an ISO may name no template. `purpose` completes "A template is needed". */
export function templateName({ template }: VsphereSettings, purpose: string): string {
  if (template !== undefined) return template;
  throw refusal(
    "vsphere.no-template",
    `A template is needed ${purpose}, and the lab names none.`,
    "Set target.template. `labwright template import` makes a template of that name.",
    "target.template",
  );
}
