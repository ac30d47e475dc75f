# Stands in for Rancher: the calls of its API that a login and an import take, from rancher/rancher's source and from
# its Terraform provider. With /etc/tls it ends TLS itself, as the container does.
import json, os, secrets, ssl, threading, time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

SETTINGS = {"server-url": os.environ.get("CATTLE_SERVER_URL", ""), "server-version": os.environ["CATTLE_SERVER_VERSION"]}
PASSWORD = os.environ.get("CATTLE_BOOTSTRAP_PASSWORD") or secrets.token_hex()
# Replicas share no state here, so a session's key is made from what they all know.
API_KEY = "token-api:" + PASSWORD.encode().hex()
AGENT_SECONDS = 4
clusters, tokens, sessions = {}, {}, set()

AGENT = """apiVersion: v1
kind: Namespace
metadata: {name: cattle-system}
---
apiVersion: v1
kind: Secret
metadata: {name: cattle-credentials-%(key)s, namespace: cattle-system}
stringData: {header: "X-API-Tunnel-Token: %(token)s", ca: %(ca)s}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cattle-cluster-agent, namespace: cattle-system}
spec:
  selector: {matchLabels: {app: cattle-cluster-agent}}
  template:
    metadata: {labels: {app: cattle-cluster-agent}}
    spec:
      terminationGracePeriodSeconds: 0
      volumes: [{name: credentials, secret: {secretName: cattle-credentials-%(key)s}}]
      containers:
        - name: cluster-register
          image: images.invalid/labwright/tools:v0.1.114
          volumeMounts: [{name: credentials, mountPath: /credentials}]
          command: [sh, -c, "while :; do curl -sS -m 2 --cacert /credentials/ca -H @/credentials/header %(url)s/v3/connect/register; sleep 1; done"]
"""


WEBHOOK_DOWN = 'failed calling webhook "rancher.cattle.io.clusters.management.cattle.io": no endpoints available'
webhook_ready = threading.Event()


def error(status, code):
    return status, {"type": "error", "status": str(status), "code": code}


def log_in(body):
    if set(body) - {"username", "password", "responseType", "description", "ttl", "type"}:
        return error(422, "InvalidBodyContent")
    if (body.get("username"), body.get("password")) != ("admin", PASSWORD):
        return error(401, "Unauthorized")
    name = "token-" + secrets.token_hex(3)
    sessions.add(name)
    return 201, {"type": "token", "id": name, "token": f"{name}:{API_KEY.split(':')[1]}"}


def show(cluster):
    state = "pending" if not cluster["seen"] else "active" if time.time() - cluster["seen"] < AGENT_SECONDS else "unavailable"
    message = "Cluster agent is not connected" if state == "unavailable" else ""
    conditions = [{"type": "Connected", "status": str(state == "active")}]
    # The state is worked out from the conditions, and a new cluster has none.
    if time.time() - cluster["made"] < 1:
        state, conditions = "active", None
    shown = {key: cluster[key] for key in ("id", "name", "labels")}
    return {**shown, "state": state, "conditions": conditions, "transitioningMessage": message}


def show_token(token):
    """A controller fills it in a moment after it is made, and only once server-url is set."""
    if time.time() - token["made"] < 1 or not SETTINGS["server-url"]:
        return {"clusterId": token["cluster"], "token": "", "manifestUrl": ""}
    url = f"{SETTINGS['server-url']}/v3/import/{token['key']}_{token['cluster']}.yaml"
    return {"clusterId": token["cluster"], "token": token["key"], "manifestUrl": url}


def public(method, path, query, headers, body):
    if path in ("/ping", "/healthz", "/cacerts"):
        return 200, {"/ping": "pong", "/healthz": "ok", "/cacerts": os.environ["CA"]}[path]
    has_v3 = "v3-public=false" not in os.environ.get("CATTLE_FEATURES", "")
    if (method, path, query) == ("POST", "/v3-public/localProviders/local", {"action": "login"}) and has_v3:
        return log_in(body)
    if (method, path, body.get("type")) == ("POST", "/v1-public/login", "localProvider") and not has_v3:
        return log_in(body)
    for token in tokens.values():
        if path == f"/v3/import/{token['key']}_{token['cluster']}.yaml":
            return 200, AGENT % {"token": token["key"], "key": token["cluster"], "ca": json.dumps(os.environ["CA"]), "url": SETTINGS["server-url"]}
        if path == "/v3/connect/register" and headers.get("X-API-Tunnel-Token") == token["key"]:
            clusters[token["cluster"]]["seen"] = time.time()
            return 200, ""


def private(method, path, query, session, body):
    collection, _, name = path.removeprefix("/v3/").partition("/")
    call = (method, collection, bool(name))
    if call == ("GET", "users", False) and query == {"me": "true"}:
        return 200, {"data": [{"id": "user-abcde", "username": "admin"}]}
    if call == ("GET", "tokens", False):
        return 200, {"data": [{"id": name} for name in sessions]}
    if call == ("POST", "tokens", False) and query == {"action": "logout"}:
        sessions.discard(session)
        return 200, ""
    if call == ("GET", "settings", True) and name in SETTINGS:
        return 200, {"id": name, "value": SETTINGS[name]}
    if call == ("GET", "clusters", False):
        return 200, {"data": [show(found) for found in clusters.values() if query.get("name", found["name"]) == found["name"]]}
    if call == ("POST", "clusters", False):
        # Rancher answers some time before its webhook does.
        if not webhook_ready.is_set():
            threading.Timer(3, webhook_ready.set).start()
            return 500, {"type": "error", "status": "500", "code": "InternalError", "message": WEBHOOK_DOWN}
        if not body.get("name") or any(found["name"] == body["name"] for found in clusters.values()):
            return error(422, "NotUnique")
        name = "c-" + secrets.token_hex(3)[:5]
        clusters[name] = {"id": name, "name": body["name"], "labels": body.get("labels"), "seen": 0, "made": time.time()}
        return 201, show(clusters[name])
    if call == ("GET", "clusters", True) and name in clusters:
        return 200, show(clusters[name])
    if call == ("DELETE", "clusters", True) and name in clusters:
        tokens.pop(name, None)
        return 200, show(clusters.pop(name))
    if call == ("GET", "clusterregistrationtokens", False):
        return 200, {"data": [show_token(token) for token in tokens.values() if token["cluster"] == query.get("clusterId")]}
    if call == ("POST", "clusterregistrationtokens", False) and body.get("clusterId") in clusters:
        # The cluster's namespace comes a moment after the cluster.
        if time.time() - clusters[body["clusterId"]]["made"] < 1:
            return error(403, "Forbidden")
        tokens[body["clusterId"]] = {"cluster": body["clusterId"], "key": secrets.token_hex(27), "made": time.time()}
        return 201, show_token(tokens[body["clusterId"]])
    return error(404, "NotFound")


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        url = urlsplit(self.path)
        request = (self.command, url.path, dict(parse_qsl(url.query)))
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        session, _, key = self.headers.get("Authorization", "").removeprefix("Bearer ").partition(":")
        is_known = key == API_KEY.split(":")[1]
        status, reply = public(*request, self.headers, body) or (private(*request, session, body) if is_known else error(401, "Unauthorized"))
        content = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        self.send_response(status)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_DELETE = answer

    def log_message(self, *_):
        pass


if os.path.exists("/etc/tls/rancher.crt"):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("/etc/tls/rancher.crt", "/etc/tls/rancher.key")
    secured = ThreadingHTTPServer(("", 443), Handler)
    secured.socket = tls.wrap_socket(secured.socket, server_side=True, do_handshake_on_connect=False)
    threading.Thread(target=secured.serve_forever, daemon=True).start()
ThreadingHTTPServer(("", 80), Handler).serve_forever()
