import { ubuntu } from "./debian-family.js";

export const ubuntu2404 = ubuntu("24.04", "noble");
