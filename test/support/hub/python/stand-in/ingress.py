# ingress-nginx, as far as the gates can tell: its ports, its admission webhook, and its 404 and 503.
import http.client, json, signal
from common import FLAGS, api, serve


def backend_for(host, path):
    for ingress in api("/apis/networking.k8s.io/v1/ingresses")["items"]:
        name = ingress["spec"].get("ingressClassName")
        if name != "nginx" and (name or FLAGS.get("watch-ingress-without-class") != "true"):
            continue
        for rule in ingress["spec"].get("rules", []):
            for route in rule["http"]["paths"] if rule.get("host", host) == host else []:
                if path.startswith(route.get("path", "/")):
                    return ingress["metadata"]["namespace"], route["backend"]["service"]


def forward(request, body):
    found = backend_for(request.headers.get("Host", "").split(":")[0], request.path)
    if not found:
        return 404, b"404 Not Found"
    namespace, backend = found
    try:
        service = api(f"/api/v1/namespaces/{namespace}/services/{backend['name']}")["spec"]
        named = [port["port"] for port in service["ports"] if port.get("name") == backend["port"].get("name")]
        pod = http.client.HTTPConnection(service["clusterIP"], backend["port"].get("number") or named[0], timeout=5)
        pod.request(request.command, request.path, body, dict(request.headers))
        reply = pod.getresponse()
        return reply.status, reply.read()
    except OSError:
        return 503, b"503 Service Temporarily Unavailable"


def admit(_request, body):
    review = json.loads(body)
    return 200, json.dumps({**review, "response": {"uid": review.pop("request")["uid"], "allowed": True}}).encode()


certificate = FLAGS["validating-webhook-certificate"], FLAGS["validating-webhook-key"]
serve(80, forward)
serve(443, forward, certificate)
serve(int(FLAGS["validating-webhook"][1:]), admit, certificate)
serve(10254, lambda *_: (200, b"ok"))
signal.pause()
