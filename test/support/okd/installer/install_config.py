"""What the installer refuses in install-config.yaml. Each check yields one field error for each fault."""
import base64
import ipaddress
import itertools
import json
import re
from urllib.parse import urlsplit

LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
DOMAIN = rf"{LABEL}(\.{LABEL})*"
# OVN-Kubernetes keeps these for its join and transit switches.
OVN_RANGES = [ipaddress.ip_network(cidr) for cidr in ("100.64.0.0/16", "100.88.0.0/16")]


def invalid(path, value, reason):
    return f"{path}: Invalid value: {json.dumps(value)}: {reason}"


def address_or_none(text):
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None


def with_defaults(config):
    networking = {
        "networkType": "OVNKubernetes",
        "machineNetwork": [{"cidr": "10.0.0.0/16"}],
        "clusterNetwork": [{"cidr": "10.128.0.0/14", "hostPrefix": 23}],
        "serviceNetwork": ["172.30.0.0/16"],
        **(config.get("networking") or {}),
    }
    return {
        **config,
        "networking": networking,
        "controlPlane": {"name": "master", "replicas": 3, **(config.get("controlPlane") or {})},
        "compute": [{"name": "worker", "replicas": 3, **pool} for pool in config.get("compute") or [{}]],
    }


def names(config):
    if config.get("apiVersion") != "v1":
        yield invalid("apiVersion", config.get("apiVersion", ""), 'install-config version must be "v1"')
    name, base = (config.get("metadata") or {}).get("name") or "", config.get("baseDomain") or ""
    if not re.fullmatch(LABEL, name) or len(name) > 54:
        yield invalid("metadata.name", name, "must be a lowercase RFC 1123 label of at most 54 characters")
    if not re.fullmatch(DOMAIN + r"\.?", base):
        yield invalid("baseDomain", base, "must be a lowercase RFC 1123 subdomain")
    # Upstream builds the ISO, and only the Assisted Service on the rendezvous host refuses this.
    elif re.search(r"\d+(\.\d+){3}", base):
        yield invalid("baseDomain", base, "DNS format mismatch: must not be in dotted decimal format")


def pools(config):
    masters = config["controlPlane"]
    if masters["name"] != "master":
        yield f'controlPlane.name: Unsupported value: "{masters["name"]}": supported values: "master"'
    if masters["replicas"] not in (1, 3, 4, 5):
        yield f'controlPlane.replicas: Unsupported value: {masters["replicas"]}: supported values: "3", "1", "4", "5"'
    if masters["replicas"] == 1 and "none" not in (config.get("platform") or {}):
        yield "platform: Invalid value: one control-plane node needs platform none or external"
    for index, pool in enumerate(config["compute"]):
        if pool["name"] != "worker":
            yield f'compute[{index}].name: Unsupported value: "{pool["name"]}": supported values: "worker"'
        if pool["replicas"] < 0:
            yield invalid(f"compute[{index}].replicas", pool["replicas"], "must not be negative")
    for pool in [masters, *config["compute"]]:
        if pool.get("architecture", "amd64") != "amd64":
            yield f"controlPlane.architecture: Forbidden: the release is for amd64, not {pool['architecture']}"


def networks(config):
    networking, ranges = config["networking"], []
    if networking["networkType"] == "OpenShiftSDN":
        yield invalid("networking.networkType", "OpenShiftSDN", "is not supported, please use OVNKubernetes")
    for kind in ("machineNetwork", "serviceNetwork", "clusterNetwork"):
        for index, entry in enumerate(networking[kind]):
            path, cidr = f"networking.{kind}[{index}]", entry if kind == "serviceNetwork" else entry.get("cidr", "")
            try:
                network = ipaddress.ip_network(cidr)
            except ValueError:
                yield invalid(path, cidr, "invalid network address")
                continue
            ranges.append((path, network))
            if kind == "clusterNetwork" and not network.prefixlen <= entry.get("hostPrefix", 0) <= 32:
                yield invalid(f"{path}.hostPrefix", entry.get("hostPrefix", 0), "must lie within the cluster network")
            if not networking.get("ovnKubernetesConfig") and any(network.overlaps(kept) for kept in OVN_RANGES):
                yield invalid(path, cidr, "must not overlap with OVNKubernetes default internal subnets")
    for (other_path, other), (path, network) in itertools.combinations(ranges, 2):
        if network.overlaps(other):
            yield invalid(path, str(network), f"must not overlap with {other_path}")


def platform(config):
    platforms = config.get("platform") or {}
    if len(platforms) != 1:
        yield invalid("platform", list(platforms), "must specify exactly one of the platforms")
    if len(platforms) != 1 or "none" in platforms or any(networks(config)):
        return
    ((name, settings),) = platforms.items()
    machines = [ipaddress.ip_network(entry["cidr"]) for entry in config["networking"]["machineNetwork"]]
    vips = {field: (settings or {}).get(field) or [] for field in ("apiVIPs", "ingressVIPs")}
    for field, addresses in vips.items():
        path = f"platform.{name}.{field}"
        if not addresses:
            yield f"{path}: Required value: must specify at least one VIP"
        for vip in addresses:
            if not address_or_none(vip):
                yield invalid(path, vip, "is not a valid IP")
            elif not any(address_or_none(vip) in network for network in machines):
                yield invalid(path, vip, f"IP expected to be in one of the machine networks: {machines[0]}")
    for vip in set(vips["apiVIPs"]) & set(vips["ingressVIPs"]):
        yield invalid(f"platform.{name}.apiVIPs", vip, "VIP for API must not be one of the Ingress VIPs")


def is_public_key(line):
    try:
        kind, blob = line.split()[:2]
        return base64.b64decode(blob, validate=True)[4:].startswith(kind.encode())
    except ValueError:
        return False


def credentials(config):
    try:
        entries = json.loads(config.get("pullSecret") or "")["auths"].values()
        usable = entries and all("auth" in entry or "credsStore" in entry for entry in entries)
    except (ValueError, KeyError, TypeError, AttributeError):
        usable = False
    if not usable:
        # Upstream quotes the secret too.
        yield invalid("pullSecret", config.get("pullSecret") or "", "auths required, each with auth or credsStore")
    if not all(map(is_public_key, (config.get("sshKey") or "").strip().splitlines())):
        yield invalid("sshKey", config["sshKey"], "ssh: no key found")


def proxy_and_trust(config):
    proxy = config.get("proxy")
    if proxy is not None and not (proxy.get("httpProxy") or proxy.get("httpsProxy")):
        yield "proxy: Required value: must include httpProxy or httpsProxy"
    for field, schemes in (("httpProxy", ["http"]), ("httpsProxy", ["http", "https"])):
        if proxy and proxy.get(field) and urlsplit(proxy[field]).scheme not in schemes:
            yield invalid(f"proxy.{field}", proxy[field], f"the scheme must be one of {schemes}")
    bundle = config.get("additionalTrustBundle")
    if bundle and "-----BEGIN CERTIFICATE-----" not in bundle:
        yield invalid("additionalTrustBundle", bundle, "invalid block")


def install_config_errors(config):
    checks = (names, pools, networks, platform, credentials, proxy_and_trust)
    return [error for check in checks for error in check(config)]
