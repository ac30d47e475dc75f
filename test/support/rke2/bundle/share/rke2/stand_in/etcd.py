# As K3s's pkg/etcd: a new member joins as a learner, of which etcd admits one at a time, and is promoted.
import json, os, secrets
from .static_pods import static_pod
from .system import IMAGES, SERVER, TLS, Failure, locate, log, read, run, until, write

FOLDER = f"{SERVER}/db/etcd"
LOCAL = ["https://127.0.0.1:2379"]


def etcdctl(endpoints, *arguments):
    files = [f"--cacert={TLS}/etcd/server-ca.crt", f"--cert={TLS}/etcd/client.crt", f"--key={TLS}/etcd/client.key"]
    return run(locate("etcdctl"), f"--endpoints={','.join(endpoints)}", "--command-timeout=3s", *files, *arguments)


def members(endpoints):
    return json.loads(etcdctl(endpoints, "member", "list", "--write-out=json"))["members"]


def client_urls(endpoints):
    return [url for member in members(endpoints) if not member.get("isLearner") for url in member.get("clientURLs", [])]


def peer_url(config):
    return f"https://{config['node-ip']}:2380"


def start(config, others):
    if not os.path.exists(f"{FOLDER}/name"):
        write(f"{FOLDER}/name", f"{config['node-name']}-{secrets.token_hex(4)}")
    name, address = read(f"{FOLDER}/name"), config["node-ip"]
    cluster = [f"{name}={peer_url(config)}"]
    if others and not os.path.exists(f"{FOLDER}/member"):
        cluster += until("Waiting for other members to finish joining etcd cluster", lambda: join(config, name, others))
    security = lambda certificate, authority: {
        "cert-file": f"{TLS}/etcd/{certificate}.crt",
        "key-file": f"{TLS}/etcd/{certificate}.key",
        "trusted-ca-file": f"{TLS}/etcd/{authority}.crt",
        "client-cert-auth": True,
    }
    settings = {
        "name": name,
        "data-dir": FOLDER,
        "initial-cluster": ",".join(cluster),
        "initial-cluster-state": "existing" if others else "new",
        "initial-advertise-peer-urls": peer_url(config),
        "listen-peer-urls": f"https://127.0.0.1:2380,{peer_url(config)}",
        "advertise-client-urls": f"https://{address}:2379",
        "listen-client-urls": f"https://127.0.0.1:2379,https://{address}:2379",
        "listen-client-http-urls": "https://127.0.0.1:2382",
        "listen-metrics-urls": "http://127.0.0.1:2381",
        "heartbeat-interval": 500,
        "election-timeout": 5000,
        "client-transport-security": security("server-client", "server-ca"),
        "peer-transport-security": security("peer-server-client", "peer-ca"),
    }
    write(f"{FOLDER}/config", json.dumps(settings))
    static_pod("etcd", [f"--config-file={FOLDER}/config"], image=f"{IMAGES}/etcd:v3.5.16")


def join(config, name, others):
    """Returns the other members, for `initial-cluster`."""
    present = members(others)
    if any(member.get("name", name) != name and member["name"].rsplit("-", 1)[0] == config["node-name"] for member in present):
        raise Failure("duplicate node name found, please use a unique name for this node")
    if not any(peer_url(config) in member["peerURLs"] for member in present):
        log(f"Adding member {name}={peer_url(config)} to etcd cluster")
        etcdctl(others, "member", "add", name, "--learner", f"--peer-urls={peer_url(config)}")
    return [f"{member.get('name', 'unstarted')}={member['peerURLs'][0]}" for member in present if peer_url(config) not in member["peerURLs"]]


def promote(config, endpoints):
    for member in members(endpoints):
        if peer_url(config) in member["peerURLs"] and member.get("isLearner"):
            etcdctl(endpoints, "member", "promote", format(member["ID"], "x"))


def remove_member_of(node, endpoints):
    for member in members(endpoints):
        if member.get("name", "").rsplit("-", 1)[0] == node:
            etcdctl(endpoints, "member", "remove", format(member["ID"], "x"))
