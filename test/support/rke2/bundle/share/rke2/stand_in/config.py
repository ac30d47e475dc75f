# config.yaml and its drop-ins. Upstream skips an unknown key with a warning, and this fails on one.
import glob, json, os, tempfile
from .system import Failure, locate, run

FOLDER = "/etc/rancher/rke2"
# Only the flags that the stand-in acts on, or can safely leave, from `rke2 agent --help` and `rke2 server --help`.
AGENT = {
    **dict.fromkeys(["server", "token", "node-name", "node-ip", "profile"], str),
    **dict.fromkeys(["debug", "selinux"], bool),
    **dict.fromkeys(["node-label", "node-taint", "kubelet-arg", "kube-proxy-arg"], list),
}
SERVER = {
    **AGENT,
    **dict.fromkeys(["agent-token", "advertise-address", "cluster-cidr", "service-cidr", "cluster-dns"], str),
    **dict.fromkeys(["disable-etcd", "disable-apiserver", "disable-controller-manager", "disable-scheduler"], bool),
    **dict.fromkeys(["tls-san", "cni", "ingress-controller", "kube-apiserver-arg", "disable"], list),
}
DEFAULTS = {"cluster-cidr": "10.42.0.0/16", "service-cidr": "10.43.0.0/16", "cluster-dns": "10.43.0.10", "cni": ["canal"]}
CRITICAL = ["cluster-cidr", "service-cidr", "cluster-dns"]


def parse_yaml(text):
    """The guest has no YAML library. kubectl has Go's, and merges a patch into an object that it need not know."""
    head = {"apiVersion": "stand.in/v1", "kind": "File", "metadata": {"name": "file"}}
    with tempfile.NamedTemporaryFile("w") as patch:
        patch.write(text)
        patch.flush()
        flags = ["--local", "--filename=-", "--type=merge", "--output=json", f"--patch-file={patch.name}"]
        merged = json.loads(run(locate("kubectl"), "patch", *flags, input=json.dumps(head)))
    return {key: value for key, value in merged.items() if value != head.get(key)}


def load(role):
    flags = SERVER if role == "server" else AGENT
    config = {key: kind() for key, kind in SERVER.items()} | DEFAULTS
    for path in glob.glob(f"{FOLDER}/config.yaml") + sorted(glob.glob(f"{FOLDER}/config.yaml.d/*.yaml")):
        with open(path) as file:
            for key, value in parse_yaml(file.read()).items():
                if key not in flags:
                    raise Failure(f"flag provided but not defined: -{key}")
                value = [value] if flags[key] is list and isinstance(value, str) else value
                if not isinstance(value, flags[key]):
                    raise Failure(f"invalid value for flag -{key}")
                config[key] = value
    config["node-name"] = config["node-name"] or os.uname().nodename
    if config["disable-etcd"] and not config["server"]:
        raise Failure("invalid flag use; --server is required with --disable-etcd")
    if role == "agent" and not (config["server"] and config["token"]):
        raise Failure("--server and --token are required")
    return config
