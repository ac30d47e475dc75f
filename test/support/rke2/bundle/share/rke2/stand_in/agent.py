# What every node runs: the kubelet, kube-proxy, and in the network plugin's place a VXLAN mesh on its port.
import glob, os, secrets, socket, subprocess, time
from .certificates import LOCAL_API
from .client import Refused, Supervisor
from .static_pods import kube_proxy
from .system import AGENT, DATA, PIECES, SHARE, Failure, background, link, locate, piece, read, until, write

PASSWORD = "/etc/rancher/node/password"
REJECTED = f"Node password rejected, duplicate hostname or contents of '{PASSWORD}' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag"


def prepare():
    if not glob.glob(f"{AGENT}/images/rke2-images*") and not os.path.exists("/etc/rancher/rke2/registries.yaml"):
        raise Failure("failed to get runtime image index.docker.io/rancher/rke2-runtime: no such host")
    link(f"{SHARE}/pieces", PIECES)
    link(locate("kubectl"), f"{DATA}/bin/kubectl")
    if not os.path.exists("/opt/cni/bin"):
        os.makedirs("/opt/cni/bin")
    if not os.path.exists(PASSWORD):
        write(PASSWORD, secrets.token_hex(16))


def join(config):
    server = until("Failed to validate connection to cluster", lambda: Supervisor(config["server"], config["token"], "node"), "error")
    headers = {"rke2-Node-Name": config["node-name"], "rke2-Node-IP": config["node-ip"], "rke2-Node-Password": read(PASSWORD)}

    def configure():
        try:
            return server.json("/v1-rke2/config"), server.json("/v1-rke2/serving-kubelet.crt", headers)
        except Refused as refusal:
            texts = {401: "failed to retrieve configuration from server: not authorized", 403: REJECTED}
            raise Failure(texts.get(refusal.status, refusal))

    shared, files = until("Waiting to retrieve agent configuration; server is not ready", configure)
    balance(lambda: server.json("/v1-rke2/apiservers"))
    start(config | shared, files)


def start(config, files):
    for name, text in files.items():
        write(f"{AGENT}/{name}", text)
    for name, client in [("kubelet", "client-kubelet"), ("kubeproxy", "client-kube-proxy")]:
        write(f"{AGENT}/{name}.kubeconfig", piece("kubeconfig", LOCAL_API, f"{AGENT}/server-ca", f"{AGENT}/{client}"))
    settings = {
        "NODE_NAME": config["node-name"],
        "NODE_ADDRESS": config["node-ip"],
        "POD_RANGE": config["cluster-cidr"],
        "STATIC_PODS": f"{AGENT}/pod-manifests",
        "NODE": f"{AGENT}/serving-kubelet",
        "NODE_CA": f"{AGENT}/client-ca",
        "NODE_KUBECONFIG": f"{AGENT}/kubelet.kubeconfig",
        "TUNNEL_DEVICE": "flannel.1",
        "TUNNEL_PORT": {"canal": 8472, "cilium": 8472, "flannel": 4789, "calico": 4789}[config["cni"][-1]],
        "POD_BRIDGE": "cni0",
    }
    piece("configure", *[f"{name}={value}" for name, value in settings.items()])
    kube_proxy(config)
    flags = [f"cluster-dns={config['cluster-dns']}", f"node-labels={','.join(config['node-label'])}", *config["kubelet-arg"]]
    flags += [f"register-with-taints={taint}" for taint in config["node-taint"]]
    os.makedirs(f"{AGENT}/logs", exist_ok=True)
    background(keep_running, [f"{PIECES}/kubelet", *[f"--{flag}" for flag in flags]], f"{AGENT}/logs/kubelet.log")
    background(keep_running, [f"{PIECES}/pod-network"], os.devnull)


def keep_running(command, log_file):
    while True:
        with open(log_file, "a") as output:
            subprocess.run(command, stdout=output, stderr=output)
        time.sleep(1)


def balance(list_servers):
    """A node without an API server reaches the others through its own port 6443, and remembers where they are."""
    listener, known = socket.create_server(("127.0.0.1", 6443)), []

    def copy(source, sink):
        try:
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)
        except OSError:
            sink.close()

    def forward(client):
        try:
            known[:] = list_servers() or known
        except (Failure, OSError):
            pass
        for address in list(known):
            try:
                server = socket.create_connection((address, 6443), 2)
            except OSError:
                continue
            server.settimeout(None)
            background(copy, server, client)
            return copy(client, server)
        client.close()

    def accept():
        while True:
            background(forward, listener.accept()[0])

    background(accept)
