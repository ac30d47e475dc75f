# kube-router.sh COMMAND...: starts kube-router in its pod. Kubernetes rewrites two dollar signs, so there are none.
# It saves the whole filter table, edits it and restores it, which undoes what anyone else has done meanwhile.
# So it gets an iptables-restore that replaces only its own chains.
set -eu
REAL_RESTORE=$(command -v iptables-restore)
mkdir -p /tmp/own
cat >/tmp/own/iptables-restore <<'END'
#!/bin/sh
case " $* " in *" filter "*) ;; *) exec "$REAL_RESTORE" "$@" ;; esac
{ iptables-save -t filter | sed -n 's/^:/present /p'; cat; } | awk '
  function own(chain) { return chain ~ /^KUBE-(ROUTER|POD-FW|NWPLCY)-/ }
  $1 == "present" && own($2) { chains[$2] = "stale" }
  /^:/ && own(substr($1, 2)) { chains[substr($1, 2)] = "wanted" }
  /^-[AI] / && own($2) { rules[++count] = $0 }
  END {
    print "*filter"
    for (chain in chains) print ":" chain " - [0:0]"
    for (at = 1; at <= count; at++) print rules[at]
    for (chain in chains) if (chains[chain] == "stale") print "-X " chain
    print "COMMIT"
  }' | "$REAL_RESTORE" --noflush "$@"
END
chmod 755 /tmp/own/iptables-restore
export REAL_RESTORE PATH="/tmp/own:$PATH"
exec "$@"
