// The unit tests also run on Windows and macOS. All that cannot is named here, or is conditional on one of these.

/** Has sh, signals, file modes, and scripts that run by their first line. */
export const POSIX = process.platform !== "win32";
/** Also has /proc and GNU's programs, as a node does. */
export const LINUX = process.platform === "linux";
export const WINDOWS = process.platform === "win32";

/** In these, this machine plays the node, and runs the scripts that we send to one. */
export const PLAY_A_NODE = [
  "baseline/steps",
  "gates/probe-scripts",
  "doctor/gathering",
  "lifecycle/network-token",
  "host/connection",
  "host/credential-files",
  "host/run",
  "targets/existing",
].map((name) => `test/unit/${name}.test.js`);

export const NOT_FOR_THIS_PLATFORM = LINUX ? [] : PLAY_A_NODE;
