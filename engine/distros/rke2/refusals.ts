// How RKE2 says that a cluster does not let it in.

export const FOREIGN_TOKEN =
  /token CA hash does not match|encrypted with different token|\/v1-rke2\/\S+ 40[13] |from server: not authorized/;
export const NAME_REUSED = /Node password rejected|duplicate node name found/;

/** Prints the end of what the unit's latest process has logged, so that nothing of an earlier try misleads. */
export function currentLog(unit: string): string {
  const process = `$(systemctl show -p ExecMainPID ${unit} | cut -d= -f2)`;
  return `journalctl -q -b -n 30 -o cat --no-pager _SYSTEMD_UNIT=${unit}.service _PID=${process} | cut -c 1-600`;
}
