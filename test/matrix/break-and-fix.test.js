import { test } from "vitest";
import { findLessons } from "../../dist/engine/lessons/format/find.js";
import { lab, useSharedLab } from "../support/ill-lab.js";
import { expectProven } from "../support/proven-lessons.js";

useSharedLab();

test.for(findLessons("break-and-fix").folders)("%s passes `lesson test`", (folder) => expectProven(lab, [folder]));
