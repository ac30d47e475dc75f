"""The fields that the two input files may have. A list holds the shape of its items; `dict` admits any content."""

METADATA = {"name": str, "namespace": str, "creationTimestamp": str, "labels": dict, "annotations": dict}
POOL = {"name": str, "replicas": int, "platform": dict, "hyperthreading": str, "architecture": str}
MIRRORS = [{"source": str, "mirrors": [str], "sourcePolicy": str}]
VIPS = {"apiVIPs": [str], "ingressVIPs": [str], "apiVIP": str, "ingressVIP": str, "loadBalancer": {"type": str}}

INSTALL_CONFIG = {
    "apiVersion": str,
    "kind": str,
    "metadata": METADATA,
    "baseDomain": str,
    "pullSecret": str,
    "sshKey": str,
    "controlPlane": POOL,
    "compute": [POOL],
    "networking": {
        "networkType": str,
        "machineNetwork": [{"cidr": str}],
        "clusterNetwork": [{"cidr": str, "hostPrefix": int}],
        "serviceNetwork": [str],
        "clusterNetworkMTU": int,
        "ovnKubernetesConfig": {"ipv4": {"internalJoinSubnet": str}},
    },
    "platform": {
        "baremetal": {**VIPS, "hosts": [dict], "provisioningNetwork": str, "additionalNTPServers": [str]},
        "vsphere": {**VIPS, "vcenters": [dict], "failureDomains": [dict], "diskType": str},
        "none": {},
    },
    "proxy": {"httpProxy": str, "httpsProxy": str, "noProxy": str},
    "additionalTrustBundle": str,
    "additionalTrustBundlePolicy": str,
    "imageDigestSources": MIRRORS,
    "imageContentSources": MIRRORS,
    "capabilities": {"baselineCapabilitySet": str, "additionalEnabledCapabilities": [str]},
    "publish": str,
    "fips": bool,
    "cpuPartitioningMode": str,
    "credentialsMode": str,
    "featureSet": str,
    "featureGates": [str],
}

AGENT_CONFIG = {
    "apiVersion": str,
    "kind": str,
    "metadata": METADATA,
    "rendezvousIP": str,
    "additionalNTPSources": [str],
    "bootArtifactsBaseURL": str,
    "minimalISO": bool,
    "hosts": [
        {
            "hostname": str,
            "role": str,
            "interfaces": [{"name": str, "macAddress": str}],
            "rootDeviceHints": {
                **dict.fromkeys(["deviceName", "hctl", "model", "vendor", "serialNumber", "wwn"], str),
                "minSizeGigabytes": int,
                "rotational": bool,
            },
            "networkConfig": dict,
        }
    ],
}


def first_misfit(value, shape, path=""):
    """What strict unmarshalling would say of the value, or None."""
    kind = shape if isinstance(shape, type) else type(shape)
    if value is None:
        return None
    if type(value) is not kind:
        return f"cannot unmarshal {type(value).__name__} into field {path or '.'} of type {kind.__name__}"
    if isinstance(shape, list):
        return next(filter(None, (first_misfit(item, shape[0], path) for item in value)), None)
    if isinstance(shape, dict):
        for key, item in value.items():
            misfit = first_misfit(item, shape[key], f"{path}.{key}") if key in shape else f'unknown field "{key}"'
            if misfit:
                return misfit
    return None
