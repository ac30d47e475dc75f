"""The certificates, kubeconfig and tokens of a new cluster."""
import base64
import json
import secrets
import subprocess
import tempfile
from pathlib import Path

OPENSSL = "/usr/bin/openssl"


def certificate(subject, extensions, signer=None):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = [OPENSSL, "req", "-x509", "-newkey", "rsa:2048", "-noenc", "-days", "3650", "-subj", subject]
        command += ["-keyout", "key", "-out", "cert", *(word for entry in extensions for word in ("-addext", entry))]
        if signer:
            (folder / "signer").write_text(signer["cert"] + signer["key"])
            command += ["-CA", "signer", "-CAkey", "signer"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return {part: (folder / part).read_text() for part in ("cert", "key")}


def authority(name):
    extensions = ["basicConstraints=critical,CA:TRUE", "keyUsage=critical,digitalSignature,keyCertSign"]
    return certificate(f"/OU=openshift/CN={name}", extensions)


def admin_kubeconfig(name, server, signer):
    extensions = ["basicConstraints=critical,CA:FALSE", "extendedKeyUsage=clientAuth"]
    admin = certificate("/O=system:masters/CN=system:admin", extensions, signer)

    def data(text):
        return base64.b64encode(text.encode()).decode()

    user = {"client-certificate-data": data(admin["cert"]), "client-key-data": data(admin["key"])}
    # Like upstream's, it has neither apiVersion nor kind.
    return {
        "clusters": [{"name": name, "cluster": {"server": server, "certificate-authority-data": data(signer["cert"])}}],
        "contexts": [{"name": "admin", "context": {"cluster": name, "user": "admin"}}],
        "current-context": "admin",
        "preferences": {},
        "users": [{"name": "admin", "user": user}],
    }


def kubeadmin_password():
    return "-".join("".join(secrets.choice("abcdefghijkmnopqrstuvwxyzABCDEFGH23456789") for _ in range(5)) for _ in range(4))


def token(scheme):
    """Shaped like a JWT, with random bytes for a signature."""
    parts = [json.dumps(part).encode() for part in ({"alg": "ES256", "typ": "JWT"}, {"auth_scheme": scheme})]
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in [*parts, secrets.token_bytes(64)])
