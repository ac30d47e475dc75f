# metrics-server, as an aggregated API that has nothing to tell.
import json, signal
from common import FLAGS, make_certificate, serve

GROUP = "metrics.k8s.io/v1beta1"
LISTING = {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": GROUP, "resources": []}
PAGES = {"/livez": b"ok", "/readyz": b"ok", f"/apis/{GROUP}": json.dumps(LISTING).encode()}


def answer(request, _body):
    page = PAGES.get(request.path.split("?")[0])
    return (200, page) if page else (404, b"not found")


serve(int(FLAGS["secure-port"]), answer, make_certificate(["localhost"]))
signal.pause()
