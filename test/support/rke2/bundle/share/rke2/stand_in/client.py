# A node's calls to a supervisor, with the token's rules from K3s's pkg/clientaccess.
import base64, hashlib, http.client, json, ssl
from urllib.parse import urlsplit
from .system import Failure


class Refused(Failure):
    def __init__(self, url, status, reason):
        super().__init__(f"{url}: {status} {reason}")
        self.status = status


def parse_token(token):
    """The CA's hash, the user and the password."""
    if not token.startswith("K10"):
        return "", "", token
    ca_hash, _, credentials = token[3:].partition("::")
    if len(ca_hash) not in (0, 64) or ":" not in credentials:
        raise Failure("invalid token format")
    return ca_hash, *credentials.split(":", 1)


def hash_of(ca):
    return hashlib.sha256(ca.encode()).hexdigest()


class Supervisor:
    def __init__(self, url, token, user):
        ca_hash, named, password = parse_token(token)
        self.url, self.tls, self.login = url, ssl._create_unverified_context(), {}
        try:
            self.ca = self.call("/cacerts")
        except OSError as error:
            raise Failure(f"failed to get CA certs: {error}")
        if ca_hash and ca_hash != hash_of(self.ca):
            raise Failure(f"token CA hash does not match the Cluster CA certificate hash: {ca_hash} != {hash_of(self.ca)}")
        self.tls = ssl.create_default_context(cadata=self.ca)
        self.login = {"Authorization": "Basic " + base64.b64encode(f"{named or user}:{password}".encode()).decode()}

    def call(self, path, headers={}):
        connection = http.client.HTTPSConnection(urlsplit(self.url).netloc, context=self.tls, timeout=10)
        try:
            connection.request("GET", path, headers=self.login | headers)
            reply = connection.getresponse()
            if reply.status != 200:
                raise Refused(self.url + path, reply.status, reply.reason)
            return reply.read().decode()
        finally:
            connection.close()

    def json(self, path, headers={}):
        return json.loads(self.call(path, headers))
