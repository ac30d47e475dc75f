import os, tempfile
from .system import KUBECONFIG, TLS, piece, read, write

AUTHORITIES = ["server-ca", "client-ca", "request-header-ca", "etcd/server-ca", "etcd/peer-ca"]
# What all servers share.
SHARED = [f"{name}.{ending}" for name in AUTHORITIES for ending in ("crt", "key")]
LOCAL_API = "https://127.0.0.1:6443"


def make_authorities():
    for name in AUTHORITIES:
        piece("make-ca", f"{TLS}/{name}", "rke2-" + name.replace("/", "-"))


def issue_for_server(config):
    names = ["localhost", "127.0.0.1", config["node-name"], config["node-ip"]]
    first_service = config["service-cidr"].rsplit(".", 1)[0] + ".1"
    # RKE2 makes it again when a name has been added.
    for stale in [path for path in [f"{TLS}/serving-kube-apiserver.crt"] if os.path.exists(path)]:
        os.remove(stale)
    for authority, name, subject, *more in [
        ["server-ca", "serving-kube-apiserver", "/CN=kube-apiserver", *names, *config["tls-san"], first_service, "kubernetes.default.svc"],
        ["client-ca", "client-admin", "/O=system:masters/CN=system:admin"],
        ["request-header-ca", "client-auth-proxy", "/CN=system:auth-proxy"],
        ["etcd/server-ca", "etcd/server-client", "/CN=etcd-server", *names],
        ["etcd/server-ca", "etcd/client", "/CN=etcd-client"],
        ["etcd/peer-ca", "etcd/peer-server-client", "/CN=etcd-peer", *names],
    ]:
        piece("issue", f"{TLS}/{authority}", f"{TLS}/{name}", subject, *more)
    write(KUBECONFIG, piece("kubeconfig", LOCAL_API, f"{TLS}/server-ca", f"{TLS}/client-admin"))


def issue_for_node(name, address):
    """By their names in the agent's folder."""
    with tempfile.TemporaryDirectory() as folder:
        piece("issue", f"{TLS}/server-ca", f"{folder}/serving-kubelet", f"/CN={name}", name, address)
        piece("issue", f"{TLS}/client-ca", f"{folder}/client-kubelet", f"/O=system:nodes/CN=system:node:{name}")
        piece("issue", f"{TLS}/client-ca", f"{folder}/client-kube-proxy", "/CN=system:kube-proxy")
        files = {file: read(f"{folder}/{file}") for file in os.listdir(folder)}
    return files | {file: read(f"{TLS}/{file}") for file in ["server-ca.crt", "client-ca.crt"]}
