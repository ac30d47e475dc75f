import json
from .system import AGENT, DATA, IMAGES, KUBECONFIG, TLS, write

KUBERNETES = f"{IMAGES}/kubernetes:v1.30.3-rancher1"


def static_pod(name, arguments, image=KUBERNETES, capabilities=[]):
    """Never privileged, which would give it a /proc that the guest's kernel guard does not cover."""
    folders = {"data": DATA, "settings": "/etc/rancher/rke2", "run": "/run"}
    container = {
        "name": name,
        "image": image,
        "command": [name],
        "args": arguments,
        "securityContext": {"capabilities": {"add": capabilities}},
        "volumeMounts": [{"name": key, "mountPath": path} for key, path in folders.items()],
    }
    volumes = [{"name": key, "hostPath": {"path": path}} for key, path in folders.items()]
    spec = {"hostNetwork": True, "terminationGracePeriodSeconds": 2, "containers": [container], "volumes": volumes}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": "kube-system"}, "spec": spec}
    write(f"{AGENT}/pod-manifests/{name}.yaml", json.dumps(pod))


def flags(given, more=[]):
    return [f"--{key}={value}" for key, value in given.items()] + [f"--{flag}" for flag in more]


def control_plane(config, etcd_servers):
    api = {
        "advertise-address": config["advertise-address"] or config["node-ip"],
        "tls-cert-file": f"{TLS}/serving-kube-apiserver.crt",
        "tls-private-key-file": f"{TLS}/serving-kube-apiserver.key",
        "client-ca-file": f"{TLS}/client-ca.crt",
        "etcd-servers": ",".join(etcd_servers),
        "etcd-cafile": f"{TLS}/etcd/server-ca.crt",
        "etcd-certfile": f"{TLS}/etcd/client.crt",
        "etcd-keyfile": f"{TLS}/etcd/client.key",
        "kubelet-client-certificate": f"{TLS}/client-admin.crt",
        "kubelet-client-key": f"{TLS}/client-admin.key",
        "kubelet-preferred-address-types": "InternalIP",
        "proxy-client-cert-file": f"{TLS}/client-auth-proxy.crt",
        "proxy-client-key-file": f"{TLS}/client-auth-proxy.key",
        "requestheader-client-ca-file": f"{TLS}/request-header-ca.crt",
        "requestheader-allowed-names": "system:auth-proxy",
        "requestheader-username-headers": "X-Remote-User",
        "requestheader-group-headers": "X-Remote-Group",
        "requestheader-extra-headers-prefix": "X-Remote-Extra-",
        "service-cluster-ip-range": config["service-cidr"],
        "service-account-key-file": f"{TLS}/client-ca.key",
        "service-account-signing-key-file": f"{TLS}/client-ca.key",
        "service-account-issuer": "https://kubernetes.default.svc",
        "authorization-mode": "Node,RBAC",
        "enable-admission-plugins": "NodeRestriction",
        "allow-privileged": "true",
    }
    static_pod("kube-apiserver", flags(api, config["kube-apiserver-arg"]))


def controllers(config):
    # An unused flag that names RKE2's folder, as the real ones' kubeconfig does.
    shared = {"kubeconfig": KUBECONFIG, "secure-port": 0, "cert-dir": f"{TLS}/"}
    manager = {
        "root-ca-file": f"{TLS}/server-ca.crt",
        "service-account-private-key-file": f"{TLS}/client-ca.key",
        "allocate-node-cidrs": "true",
        "cluster-cidr": config["cluster-cidr"],
    }
    if not config["disable-controller-manager"]:
        static_pod("kube-controller-manager", flags(shared | manager))
    if not config["disable-scheduler"]:
        static_pod("kube-scheduler", flags(shared))


def kube_proxy(config):
    given = {"kubeconfig": f"{AGENT}/kubeproxy.kubeconfig", "hostname-override": config["node-name"], "cluster-cidr": config["cluster-cidr"]}
    # Whatever the settings say, it must leave the shared kernel alone.
    harmless = ["conntrack-max-per-core=0", "conntrack-tcp-timeout-established=0s", "conntrack-tcp-timeout-close-wait=0s"]
    more = [*config["kube-proxy-arg"], *harmless, "iptables-localhost-nodeports=false", "oom-score-adj=0", "iptables-min-sync-period=100ms"]
    static_pod("kube-proxy", flags(given, more), capabilities=["NET_ADMIN"])
