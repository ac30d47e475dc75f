# Runs in a pod, and gives each Service of type LoadBalancer the ready nodes' addresses, or one of a range.
# Its argument: {"taken": [[PROTOCOL, FIRST, LAST, PURPOSE]], "addresses": {"first": …, "last": …} or absent}.
import ipaddress, json, os, ssl, sys, time, urllib.request

SETTINGS = json.loads(sys.argv[1])
ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount/"
WANTED = "kube-vip.io/loadbalancerIPs"
tls = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=ACCOUNT + "ca.crt"))
opener, told = urllib.request.build_opener(urllib.request.ProxyHandler({}), tls), set()


def call(path, method="GET", body=None):
    with open(ACCOUNT + "token") as token:
        headers = {"Authorization": "Bearer " + token.read()}
    headers["Content-Type"] = "application/merge-patch+json" if method == "PATCH" else "application/json"
    url = "https://{KUBERNETES_SERVICE_HOST}:{KUBERNETES_SERVICE_PORT}/api/v1/".format(**os.environ) + path
    return opener.open(urllib.request.Request(url, body and json.dumps(body).encode(), headers, method=method), timeout=30)


def path_of(service):
    return "namespaces/{namespace}/services/{name}".format(**service["metadata"])


def published(service):
    return [entry.get("ip") for entry in service["status"].get("loadBalancer", {}).get("ingress", [])]


def on_nodes(services):
    """A port of the nodes serves one Service, and the oldest keeps it."""
    nodes = [node["status"] for node in json.load(call("nodes"))["items"]]
    ready = [node for node in nodes if any((one["type"], one["status"]) == ("Ready", "True") for one in node["conditions"])]
    addresses = sorted(one["address"] for node in ready for one in node["addresses"] if one["type"] == "InternalIP")
    taken = list(SETTINGS["taken"])
    for service in sorted(services, key=lambda one: not published(one)):
        ports = [(port["protocol"], port["port"]) for port in service["spec"]["ports"]]
        clashes = [(port, use) for kind, port in ports for other, first, last, use in taken if kind == other and first <= port <= last]
        if clashes:
            yield service, [], "The nodes' port %d is taken, by %s. Give the Service another port." % clashes[0]
        else:
            taken += [(kind, port, port, "the Service {namespace}/{name}".format(**service["metadata"])) for kind, port in ports]
            yield service, addresses, None


def from_range(services):
    first, last = (int(ipaddress.ip_address(SETTINGS["addresses"][end])) for end in ("first", "last"))
    free = [str(ipaddress.ip_address(number)) for number in range(first, last + 1)]
    for service in sorted(services, key=lambda one: not published(one)):
        noted, asked = service["metadata"].get("annotations", {}).get(WANTED), service["spec"].get("loadBalancerIP")
        address = next((one for one in ([asked] if asked else [noted] + free) if one in free), None)
        if not address:
            yield service, [], "%s is free in the lab's range." % ("No address" if not asked else "No address " + asked)
            continue
        free.remove(address)
        if address != noted:
            call(path_of(service), "PATCH", {"metadata": {"annotations": {WANTED: address}}})
        yield service, [address], None


def explain(service, message):
    meta = service["metadata"]
    if (meta["uid"], message) not in told:
        about = {"apiVersion": "v1", "kind": "Service", **{key: meta[key] for key in ("namespace", "name", "uid")}}
        event = {"metadata": {"generateName": meta["name"] + "."}, "involvedObject": about, "source": {"component": "load-balancer"}}
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        event.update(type="Warning", reason="NoAddress", message=message, firstTimestamp=now, lastTimestamp=now)
        call("namespaces/%s/events" % meta["namespace"], "POST", event)
        told.add((meta["uid"], message))


def reconcile():
    listing = json.load(call("services"))
    ours = [one for one in listing["items"] if one["spec"]["type"] == "LoadBalancer" and not one["spec"].get("loadBalancerClass")]
    ours.sort(key=lambda one: (one["metadata"]["creationTimestamp"], path_of(one)))
    for service, addresses, problem in (from_range if SETTINGS.get("addresses") else on_nodes)(ours):
        try:
            if published(service) != addresses:
                call(path_of(service) + "/status", "PATCH", {"status": {"loadBalancer": {"ingress": [{"ip": one} for one in addresses] or None}}})
            if problem:
                explain(service, problem)
        except OSError as error:
            print("error: %s: %s" % (path_of(service), error))
    return listing["metadata"]["resourceVersion"]


while True:
    try:
        # Until a Service changes. The nodes are looked at again within this time.
        with call("services?watch=1&timeoutSeconds=10&resourceVersion=" + reconcile()) as changes:
            changes.readline()
    except (OSError, ValueError) as error:
        print("error: %s" % error)
        time.sleep(2)
