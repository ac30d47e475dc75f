/** Prints a systemd unit's line for `NodeLayout.listServices`, unless the unit is neither enabled nor active. */
export function unitState(unit: string): string {
  return `case $(systemctl show -p SubState ${unit}) in
    *=running | *=start*) echo "${unit} running 0 0 -" ;;
    *=auto-restart) echo "${unit} restarting 0 1 -" ;;
    *) ! systemctl -q is-enabled ${unit} 2>/dev/null || echo "${unit} exited 0 0 -" ;;
  esac`;
}

/** For such lines of a kubelet's containers: one that has failed again and again is only between two starts. */
export const MARK_CRASH_LOOPS = `awk '$2 == "exited" && $3 >= 3 && $4 != 0 { $2 = "restarting" } { print }'`;
