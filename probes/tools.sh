# tools.sh PROGRAMS USER [ETCD_CA ETCD_CERT ETCD_KEY], with a kubeconfig as its input: sets up a control-plane node for work.
# Prints "program NAME" or "package NAME" for each that the node still lacks. Safe to repeat.
set -eu
programs=$1 user=$2
PATH=/usr/local/bin:$PATH
mkdir -p "$programs"

# write PATH MODE takes its input, and leaves a file that is the same alone.
write() {
  cat >"$1.new" && chmod "$2" "$1.new"
  if cmp -s "$1.new" "$1"; then rm "$1.new"; else mv -f "$1.new" "$1"; fi
}

# A student's own contexts stay until the lab's credentials change.
config=$(cat)
given=$(printf %s "$config" | sha256sum)
for owner in root "$user"; do
  folder=$(getent passwd "$owner" | cut -d: -f6)/.kube
  [ ! -s "$folder/config" ] || [ "$(cat "$folder/.labwright" 2>/dev/null)" != "$given" ] || continue
  install -d -m 700 -o "$owner" -g "$(id -g "$owner")" "$folder"
  [ ! -s "$folder/config" ] || mv -f "$folder/config" "$folder/config.before"
  printf '%s\n' "$config" | runuser -u "$owner" -- sh -c 'umask 077; cat >"$0/config"; echo "$1" >"$0/.labwright"' "$folder" "$given"
done

# found NAME PROCESS prints where the node has it: from us, from the installer, or in that process's container.
found() {
  for file in "$programs/$1" "/usr/lib/labwright/clients/$1" "/var/lib/rancher/rke2/bin/$1"; do
    [ ! -x "$file" ] || { echo "$file" && return; }
  done
  pid=$(pgrep -o -x "${2-$1}") || return 0
  for file in "/proc/$pid/root/usr/bin/$1" "/proc/$pid/root/usr/local/bin/$1"; do
    [ ! -f "$file" ] || [ -L "$file" ] || { install "$file" "$programs/$1" && echo "$programs/$1" && return; }
  done
}

for name in kubectl helm crictl; do
  command -v $name >/dev/null && continue
  file=$(found $name kubelet)
  if [ -n "$file" ]; then ln -sf "$file" /usr/local/bin/$name; else echo "program $name"; fi
done
command -v k >/dev/null || ln -sf "$(command -v kubectl || echo kubectl)" /usr/local/bin/k
# sudo on the Red Hat family does not look in /usr/local/bin.
for name in kubectl helm crictl etcdctl; do
  [ ! -d /etc/dnf ] && [ ! -d /etc/yum ] || [ -e /usr/bin/$name ] || ln -sf /usr/local/bin/$name /usr/bin/$name
done

endpoint=$(ps -C kubelet -o args= | sed -n 's/.*--container-runtime-endpoint=\([^ ]*\).*/\1/p')
[ -z "$endpoint" ] || [ -e /etc/crictl.yaml ] || echo "runtime-endpoint: $endpoint" >/etc/crictl.yaml

file=$(found etcdctl etcd)
[ -z "$file" ] || [ $# -lt 5 ] || write /usr/local/bin/etcdctl 755 <<END
#!/bin/sh
# Asks this node's member, unless it is told how. etcdctl refuses a flag and a variable for the same thing.
case " \$* " in *" --endpoints"*) ;; *) export ETCDCTL_ENDPOINTS=\${ETCDCTL_ENDPOINTS:-https://127.0.0.1:2379} ;; esac
case " \$* " in *" --cacert"*) ;; *) export ETCDCTL_CACERT=\${ETCDCTL_CACERT:-$3} ;; esac
case " \$* " in *" --cert"*) ;; *) export ETCDCTL_CERT=\${ETCDCTL_CERT:-$4} ETCDCTL_KEY=\${ETCDCTL_KEY:-$5} ;; esac
exec $file "\$@"
END

mkdir -p /etc/bash_completion.d
write /etc/bash_completion.d/labwright 644 <<'END'
command -v kubectl >/dev/null && . <(kubectl completion bash) && complete -o default -F __start_kubectl k
command -v helm >/dev/null && . <(helm completion bash)
END

for name in curl jq nano; do command -v $name >/dev/null || echo "package $name"; done
command -v vi >/dev/null || if [ -d /etc/apt ]; then echo "package vim"; else echo "package vim-minimal"; fi
[ -e /usr/share/bash-completion/bash_completion ] || echo "package bash-completion"
