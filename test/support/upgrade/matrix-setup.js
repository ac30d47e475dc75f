import { hostBuilder } from "../../../dist/engine/targets/local/images/builder.js";
import { kitArchive } from "../../../dist/engine/targets/local/images/layers.js";

/** The images that test/matrix/course upgrades to. */
export default (context) => kitArchive("1.31.4", hostBuilder, context);
