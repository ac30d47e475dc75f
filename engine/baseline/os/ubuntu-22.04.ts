import { ubuntu } from "./debian-family.js";

export const ubuntu2204 = ubuntu("22.04", "jammy");
