# hub.py LIMIT: Docker Hub's pulling half, on this guest's port 443. Every name is a small image with a layer of its own.
# As there, each GET of a manifest is a pull, a HEAD is none, and after LIMIT pulls the answer is 429.
import gzip, hashlib, http.server, io, json, re, ssl, sys, tarfile

LIMIT = int(sys.argv[1])
MANIFEST = "application/vnd.docker.distribution.manifest.v2+json"
contents, asked = {}, {"pulls": [], "layers": []}


def store(kind, content):
    digest = "sha256:" + hashlib.sha256(content).hexdigest()
    contents[digest] = content
    return {"mediaType": kind, "size": len(content), "digest": digest}


def manifest_of(image):
    archive, entry = io.BytesIO(), tarfile.TarInfo("image")
    entry.size = len(image)
    with tarfile.open(fileobj=archive, mode="w") as tar:
        tar.addfile(entry, io.BytesIO(image.encode()))
    layer = archive.getvalue()
    config = {"os": "linux", "architecture": "amd64", "rootfs": {"type": "layers", "diff_ids": ["sha256:" + hashlib.sha256(layer).hexdigest()]}}
    manifest = {
        "schemaVersion": 2,
        "mediaType": MANIFEST,
        "config": store("application/vnd.docker.container.image.v1+json", json.dumps(config).encode()),
        "layers": [store("application/vnd.docker.image.rootfs.diff.tar.gzip", gzip.compress(layer, mtime=0))],
    }
    return store(MANIFEST, json.dumps(manifest).encode())["digest"]


class Hub(http.server.BaseHTTPRequestHandler):
    def answer(self):
        found = re.fullmatch(r"/v2/(.+)/(manifests|blobs)/(.+)", self.path)
        if not found:
            return self.send(200, json.dumps(asked if self.path == "/asked" else {}).encode())
        name, kind, reference = found.groups()
        digest = reference if reference.startswith("sha256:") else manifest_of(f"{name}:{reference}")
        if self.command == "GET" and kind == "manifests" and len(asked["pulls"]) >= LIMIT:
            return self.refuse(429, "TOOMANYREQUESTS", "You have reached your unauthenticated pull rate limit.")
        if digest not in contents:
            return self.refuse(404, "BLOB_UNKNOWN", "blob unknown to registry")
        if self.command == "GET":
            asked["pulls" if kind == "manifests" else "layers"].append(f"{name}@{digest}")
        self.send(200, contents[digest], MANIFEST if kind == "manifests" else "application/octet-stream", digest)

    def refuse(self, status, code, message):
        self.send(status, json.dumps({"errors": [{"code": code, "message": message}]}).encode())

    def send(self, status, content, kind="application/json", digest=None):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", len(content))
        self.send_header("Docker-Distribution-Api-Version", "registry/2.0")
        if digest:
            self.send_header("Docker-Content-Digest", digest)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    do_GET = do_HEAD = answer


server, tls = http.server.ThreadingHTTPServer(("", 443), Hub), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain("/root/hub.crt", "/root/hub.key")
server.socket = tls.wrap_socket(server.socket, server_side=True)
server.serve_forever()
