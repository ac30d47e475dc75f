# Sourced by master-exec and master-logs. Sets `container` from their first two arguments, or ends the script as
# upstream's end: with 0 if the component has never run.
[[ ${1-} && ${2-} ]] || { echo 'Name a component (api, etcd or controllers) and its container.' >&2 && exit 1; }
pod=$(docker ps --latest -f "label=openshift.io/component=$1" --format '{{.Label "io.kubernetes.pod.uid"}}')
[ -n "$pod" ] || { echo "Component $1 is stopped or not running" >&2 && exit 0; }
container=$(docker ps --latest --quiet -f "label=io.kubernetes.pod.uid=$pod" -f "label=io.kubernetes.container.name=$2")
