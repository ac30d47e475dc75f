# Sourced by the scripts that the playbooks run on the hosts.
source /usr/lib/small-cluster/settings.sh
here=/usr/lib/okd3 master=/etc/origin/master controls=/var/lib/okd3-controls
BUSYBOX=images.invalid/labwright/busybox:1

oc() { $here/bin/oc --config=$master/admin.kubeconfig "$@"; }
answers() { curl -sSf -A openshift --noproxy '*' --max-time 5 --cacert "$CA.crt" "https://$NODE_ADDRESS:$1"; }

# within SECONDS COMMAND...: tries until it works, and shows the last failure.
within() {
  local deadline=$((SECONDS + $1))
  until "${@:2}" &>/dev/null; do
    ((SECONDS < deadline)) || { "${@:2}"; return; }
    sleep 0.3
  done
}

# The kubelet cannot drive Docker. This pod stands for the component in the API, and has keep-running start it.
static_pod() { # FILE COMPONENT
  cat >"$STATIC_PODS/$1.yaml" <<YAML
apiVersion: v1
kind: Pod
metadata:
  name: master-$2
  namespace: kube-system
  labels: { openshift.io/control-plane: "true", openshift.io/component: $2 }
spec:
  hostNetwork: true
  terminationGracePeriodSeconds: 0
  containers: [{ name: $2, image: "images.invalid/labwright/pause:1" }]
YAML
}

# From the output of `credentials`, on standard input.
receive_credentials() { base64 -d | flock /run/okd3-credentials.lock tar -C / -x; }
