import http.server, json, os, ssl, subprocess, sys, threading, urllib.request

ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"
FLAGS = dict(word[2:].split("=", 1) for word in sys.argv if word.startswith("--") and "=" in word)


def api(path, method="GET", body=None):
    """With the pod's own account, so the manifest's roles count."""
    headers = {"Authorization": "Bearer " + open(f"{ACCOUNT}/token").read(), "Content-Type": "application/json"}
    url = f"https://{os.environ['KUBERNETES_SERVICE_HOST']}{path}"
    request = urllib.request.Request(url, body and json.dumps(body).encode(), headers, method=method)
    return json.load(urllib.request.urlopen(request, timeout=10, context=ssl.create_default_context(cafile=f"{ACCOUNT}/ca.crt")))


def make_certificate(names):
    files = "/tmp/cert", "/tmp/key"
    command = "openssl req -config /dev/null -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=stand-in".split()
    alternatives = "subjectAltName=" + ",".join(f"DNS:{name}" for name in names)
    subprocess.check_call([*command, "-addext", alternatives, "-out", files[0], "-keyout", files[1]])
    return files


def serve(port, answer, certificate=None):
    """`answer` takes the request and its body, and returns a status and bytes."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def reply(self):
            status, content = answer(self, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response(status)
            self.send_header("Content-Type", "application/json" if content.startswith(b"{") else "text/plain")
            self.send_header("Content-Length", len(content))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = reply

    server = http.server.ThreadingHTTPServer(("", port), Handler)
    if certificate:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(*certificate)
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    threading.Thread(target=server.serve_forever).start()
