import json, os, subprocess, time
from . import agent, certificates, charts, etcd, static_pods, supervisor
from .client import Supervisor, hash_of, parse_token
from .config import CRITICAL
from .system import DATA, KUBECONFIG, SERVER, TLS, Failure, background, kubectl, log, read, until, write

FINALIZER = "wrangler.cattle.io/managed-etcd-controller"


def start(config):
    passwords = {"server": parse_token(config["token"])[2]}
    passwords["node"] = config["agent-token"] or passwords["server"]
    others = bootstrap(config, passwords["server"])
    write(f"{SERVER}/token", f"K10{hash_of(read(f'{TLS}/server-ca.crt'))}::server:{passwords['server']}\n")
    certificates.issue_for_server(config)

    endpoints = others if config["disable-etcd"] else etcd.LOCAL
    if not config["disable-etcd"]:
        etcd.start(config, others)
    if config["disable-apiserver"]:
        agent.balance(lambda: supervisor.api_servers(endpoints))
    agent.start(config, certificates.issue_for_node(config["node-name"], config["node-ip"]))
    if others and not config["disable-etcd"]:
        until("Waiting to be promoted from learner", lambda: etcd.promote(config, others))
    until("Waiting for etcd", lambda: etcd.etcdctl(endpoints, "endpoint", "health"))
    supervisor.serve(config, passwords, endpoints)

    if not config["disable-apiserver"]:
        static_pods.control_plane(config, endpoints)
        until("Waiting for etcd", lambda: etcd.etcdctl(endpoints, "put", supervisor.API_ADDRESSES + config["node-name"], config["node-ip"]))
    until("Waiting for API server to become available", lambda: kubectl("get", "--raw", "/readyz"))
    static_pods.controllers(config)
    until("Waiting to register", lambda: register(config))
    if not config["disable-apiserver"]:
        until("Waiting to deploy the charts", lambda: charts.deploy(config))
        background(follow_nodes, endpoints)


def bootstrap(config, password):
    """Gets the cluster's CAs, or makes them. Returns the etcd members to join, if any."""
    if os.path.exists(f"{SERVER}/token") and parse_token(read(f"{SERVER}/token").strip())[2] != password:
        raise Failure("bootstrap data already found and encrypted with different token")
    if os.path.exists(f"{etcd.FOLDER}/member") and not is_learner(config):
        return []
    if not config["server"]:
        if parse_token(config["token"])[0]:
            raise Failure("the first server cannot know the CA hash of its token")
        certificates.make_authorities()
        return []
    first = Supervisor(config["server"], config["token"], "server")
    shared = first.json("/v1-rke2/config")
    if any(shared[key] != config[key] for key in CRITICAL):
        raise Failure("critical configuration value mismatch between servers")
    for name, text in first.json("/v1-rke2/server-bootstrap").items():
        write(f"{TLS}/{name}", text)
    return first.json("/db/info")


def is_learner(config):
    """One that was stopped before it had registered may still be. Upstream's leader promotes those."""
    return bool(config["server"]) and not os.path.exists(f"{SERVER}/registered")


def register(config):
    node = config["node-name"]
    if not supervisor.holds_name(node, read(agent.PASSWORD)):
        raise Failure(agent.REJECTED)
    roles = [role for role, off in [("etcd", "disable-etcd"), ("control-plane", "disable-apiserver")] if not config[off]]
    labels = {f"node-role.kubernetes.io/{role}": "true" for role in roles}
    kubectl("patch", "node", node, "--type=merge", "-p", json.dumps({"metadata": {"labels": labels, "finalizers": [FINALIZER]}}))
    write(f"{SERVER}/registered", "")


def follow_nodes(endpoints):
    """A Node that is deleted takes its etcd member and its password with it."""
    while True:
        watch = [f"{DATA}/bin/kubectl", f"--kubeconfig={KUBECONFIG}", "get", "--raw", "/api/v1/nodes?watch=1"]
        for line in subprocess.Popen(watch, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout:
            event = json.loads(line)
            node = event["object"]["metadata"]
            try:
                if event["type"] == "DELETED":
                    kubectl("-n", "kube-system", "delete", "secret", f"{node['name']}.node-password.rke2", "--ignore-not-found")
                elif "deletionTimestamp" in node:
                    etcd.etcdctl(endpoints, "del", supervisor.API_ADDRESSES + node["name"])
                    etcd.remove_member_of(node["name"], endpoints)
                    kubectl("patch", "node", node["name"], "--type=merge", "-p", '{"metadata": {"finalizers": null}}')
            except Failure as error:
                log(f"Failed to remove {node['name']}: {error}", "warning")
                break
        time.sleep(1)
