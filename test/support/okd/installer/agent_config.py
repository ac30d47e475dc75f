"""What the installer refuses in agent-config.yaml."""
import re

from install_config import DOMAIN, address_or_none, invalid


def addresses_of(host):
    interfaces = (host.get("networkConfig") or {}).get("interfaces") or []
    return [entry.get("ip") for interface in interfaces for entry in (interface.get("ipv4") or {}).get("address") or []]


def rendezvous_address(config):
    static = [ip for host in config.get("hosts") or [] if host.get("role") != "worker" for ip in addresses_of(host)]
    return config.get("rendezvousIP") or next(iter(static), None)


def settings(config):
    if config.get("apiVersion") not in ("v1alpha1", "v1beta1"):
        yield invalid("apiVersion", config.get("apiVersion", ""), "cannot upconvert from this version")
    if not address_or_none(rendezvous_address(config)):
        yield invalid("rendezvousIP", config.get("rendezvousIP", ""), "is not a valid IP, and no host has a static one")
    for index, source in enumerate(config.get("additionalNTPSources") or []):
        if not address_or_none(source) and not re.fullmatch(DOMAIN + r"\.?", source):
            yield invalid(f"additionalNTPSources[{index}]", source, "is not a valid domain name nor a valid IP")


def hosts(config, install_config):
    listed, macs = config.get("hosts") or [], set()
    for index, host in enumerate(listed):
        path = f"Hosts[{index}]"
        if not host.get("interfaces"):
            yield f"{path}.Interfaces: Required value: each host needs an interface"
        for number, interface in enumerate(host.get("interfaces") or []):
            mac, mac_path = interface.get("macAddress") or "", f"{path}.Interfaces[{number}].macAddress"
            if not re.fullmatch(r"[0-9a-fA-F]{2}(:[0-9a-fA-F]{2}){5}", mac):
                yield invalid(mac_path, mac, "invalid MAC address")
            elif mac in macs:
                yield invalid(mac_path, mac, "duplicate MAC address found")
            macs.add(mac)
        if host.get("role") not in (None, "master", "worker"):
            yield f"{path}.Host: Forbidden: the role must be master or worker"
        if host.get("role") == "worker" and config.get("rendezvousIP") in addresses_of(host):
            yield f"{path}.Host: Forbidden: the rendezvousIP must be assigned to a control plane host"
        device = (host.get("rootDeviceHints") or {}).get("deviceName")
        if device and not re.fullmatch(r"/dev/(disk/by-path/)?[^/]+", device):
            yield invalid(f"{path}.rootDeviceHints.deviceName", device, "must be in /dev/ or /dev/disk/by-path/")

    workers = sum(pool["replicas"] for pool in install_config["compute"])
    for role, replicas in (("master", install_config["controlPlane"]["replicas"]), ("worker", workers)):
        count = sum(host.get("role") == role for host in listed)
        if count and count != replicas:
            yield f"Hosts: Forbidden: {count} hosts have the role {role}, but there are {replicas} such replicas"


def agent_config_errors(config, install_config):
    return [*settings(config), *hosts(config, install_config)]
