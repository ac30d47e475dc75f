# The charts that RKE2 brings, under their own names, with CoreDNS and Traefik from the guest's images.
import glob, json
from .config import parse_yaml
from .system import SERVER, SHARE, Failure, kubectl, read, write

NGINX = "rke2-ingress-nginx"
BUNDLED = f"{SERVER}/manifests/{NGINX}.yaml"


def overrides():
    """The values of each HelmChartConfig, by chart."""
    documents = [parse_yaml(text) for path in glob.glob(f"{SERVER}/manifests/*.yaml") if path != BUNDLED for text in read(path).split("---\n")]
    if any((found["apiVersion"], found["kind"], found["metadata"]["namespace"]) != ("helm.cattle.io/v1", "HelmChartConfig", "kube-system") for found in documents):
        raise Failure("the stand-in takes only HelmChartConfigs of kube-system")
    return {found["metadata"]["name"]: parse_yaml(found["spec"]["valuesContent"]) for found in documents}


def deploy(config):
    write(BUNDLED, f"apiVersion: helm.cattle.io/v1\nkind: HelmChart\nmetadata:\n  name: {NGINX}\n")
    selector = overrides().get(NGINX, {}).get("controller", {}).get("nodeSelector", {})
    manifests = read(f"{SHARE}/charts.yaml").replace("CLUSTER_DNS", config["cluster-dns"])
    kubectl("apply", "--server-side", "-f", "-", input=manifests.replace("NODE_SELECTOR", json.dumps(selector)))
