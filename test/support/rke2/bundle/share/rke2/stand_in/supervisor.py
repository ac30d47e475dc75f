# Port 9345, through which nodes join.
import base64, hashlib, json, ssl
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from . import etcd
from .certificates import SHARED, issue_for_node
from .config import CRITICAL
from .system import TLS, Failure, background, kubectl, read

API_ADDRESSES = "rke2/apiaddresses/"


def api_servers(endpoints):
    return etcd.etcdctl(endpoints, "get", "--prefix", "--print-value-only", API_ADDRESSES).split()


def holds_name(node, password):
    """The first password that comes with a name is the one that counts."""
    secret, digest = f"{node}.node-password.rke2", hashlib.sha256(password.encode()).hexdigest()
    known = kubectl("-n", "kube-system", "get", "secret", secret, "--ignore-not-found", "-o", "jsonpath={.data.hash}")
    if not known:
        kubectl("-n", "kube-system", "create", "secret", "generic", secret, f"--from-literal=hash={digest}")
    return not known or base64.b64decode(known).decode() == digest


def serve(config, passwords, endpoints):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            try:
                status, body = self.answer()
            except Failure as error:
                status, body = 503, str(error)
            self.send_response(status)
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

        def answer(self):
            if self.path == "/cacerts":
                return 200, read(f"{TLS}/server-ca.crt")
            user, _, password = base64.b64decode(self.headers.get("Authorization", "")[6:]).decode().partition(":")
            if not password or passwords.get(user) != password:
                return 401, "not authorized"
            if self.path == "/v1-rke2/config":
                return 200, {key: config[key] for key in [*CRITICAL, "cni"]}
            if self.path == "/v1-rke2/apiservers":
                return 200, api_servers(endpoints)
            if self.path == "/v1-rke2/serving-kubelet.crt":
                node = self.headers["rke2-Node-Name"]
                if not holds_name(node, self.headers["rke2-Node-Password"]):
                    return 403, "unable to verify password for node"
                return 200, issue_for_node(node, self.headers["rke2-Node-IP"])
            if user != "server":
                return 403, "forbidden"
            if self.path == "/v1-rke2/server-bootstrap":
                return 200, {name: read(f"{TLS}/{name}") for name in SHARED}
            return (200, etcd.client_urls(endpoints)) if self.path == "/db/info" else (404, "")

        def log_message(self, *_):
            pass

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(f"{TLS}/serving-kube-apiserver.crt", f"{TLS}/serving-kube-apiserver.key")
    server = ThreadingHTTPServer(("", 9345), Handler)
    server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    server.handle_error = lambda *_: None
    background(server.serve_forever)
