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

/** A template that is named by a path is imported there. Any other goes into the labs' folder. */
export function importFolder({ template = "", folder }: VsphereSettings): string | undefined {
  return template.includes("/") ? template.slice(0, template.lastIndexOf("/")) : folder;
}
