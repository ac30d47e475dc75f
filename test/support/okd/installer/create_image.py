"""`agent create image`. The ISO is a JSON document, which ../live-iso.js reads."""
import json
import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import yaml

import credentials
import fields
import log
from agent_config import agent_config_errors, rendezvous_address
from install_config import install_config_errors, with_defaults
from version import RELEASE_IMAGE, VERSION

INPUTS = {"install-config.yaml": "Install Config", "agent-config.yaml": "Agent Config"}


class Failure(Exception):
    def __init__(self, message, exit_code=1):
        super().__init__(message)
        self.exit_code = exit_code


def load(folder, name, shape):
    asset = f'failed to load asset "{INPUTS[name]}"'
    try:
        config = yaml.safe_load((folder / name).read_text()) or {}
        misfit = fields.first_misfit(config, shape)
    except FileNotFoundError:
        raise Failure(f"{asset}: missing configuration or manifest file {name}")
    except yaml.YAMLError as error:
        misfit = f"error converting YAML to JSON: {error}"
    # Only an install-config that cannot be read has an exit code of its own. An invalid one exits 1.
    if misfit and name == "install-config.yaml":
        raise Failure(f"{asset}: failed to create install config: failed to unmarshal {name}: {misfit}", 3)
    if misfit:
        raise Failure(f"{asset}: failed to unmarshal {name}: {misfit}")
    return config


def refuse_any(errors, context):
    if errors:
        raise Failure(f"{context}: {errors[0] if len(errors) == 1 else '[' + ', '.join(errors) + ']'}")


def check_network(index, state):
    context = f'failed to generate asset "NMState Config": failed to validate network yaml for host {index}'
    if not shutil.which("nmstatectl"):
        raise Failure(f'{context}, install nmstate package, exec: "nmstatectl": executable file not found in $PATH')
    with tempfile.NamedTemporaryFile("w") as file:
        yaml.safe_dump(state, file)
        file.flush()
        result = subprocess.run(["nmstatectl", "gc", file.name], capture_output=True, text=True)
    if result.returncode != 0:
        raise Failure(f"{context}, failed to execute 'nmstatectl gc', error: {result.stderr.strip()}")


def obey_controls():
    """A test's controls lie beside nmstatectl, since this program may be cached and shared between labs."""
    nmstatectl = shutil.which("nmstatectl")
    controls = nmstatectl and Path(nmstatectl).resolve().with_name("controls")
    if not controls or not controls.is_dir():
        return
    with open(controls / "builds", "a") as builds:
        builds.write("build\n")
    failure = (controls / "failure").read_text()
    if failure:
        raise Failure(f'failed to generate asset "BaseIso Image": failed to get base ISO image: {failure}')


def create_image(directory):
    folder = Path(directory)
    log.write("debug", f"OpenShift Installer {VERSION}")
    config = with_defaults(load(folder, "install-config.yaml", fields.INSTALL_CONFIG))
    masters, workers = config["controlPlane"]["replicas"], sum(pool["replicas"] for pool in config["compute"])
    log.write("info", f"Configuration has {masters} master replicas, 0 arbiter replicas, and {workers} worker replicas")
    refuse_any(install_config_errors(config), 'failed to load asset "Install Config": invalid install-config configuration')
    agent = load(folder, "agent-config.yaml", fields.AGENT_CONFIG)
    refuse_any(agent_config_errors(agent, config), "invalid Agent Config configuration")
    for index, host in enumerate(agent.get("hosts") or []):
        if host.get("networkConfig"):
            check_network(index, host["networkConfig"])

    override = os.environ.get("OPENSHIFT_INSTALL_RELEASE_IMAGE_OVERRIDE")
    if override:
        log.write("warning", f"Found override for release image ({override}). Please be warned, this is not advised")
    rendezvous = rendezvous_address(agent)
    log.write("info", f"The rendezvous host IP (node0 IP) is {rendezvous}")
    log.write("info", "Extracting base ISO from release payload")
    if not shutil.which("oc"):
        raise Failure('failed to generate asset "Agent Installer Artifacts": exec: "oc": executable file not found in $PATH')
    obey_controls()

    write_assets(folder, config, {**agent, "rendezvousIP": rendezvous}, override or RELEASE_IMAGE)
    for name, asset in INPUTS.items():
        log.write("info", f"Consuming {asset} from target directory")
        (folder / name).unlink()
    log.write("info", f"Generated ISO at {folder / 'agent.x86_64.iso'}.")


def write_assets(folder, config, agent, release_image):
    name = config["metadata"]["name"]
    signer = credentials.authority("kube-apiserver-lb-signer")
    kubeconfig = credentials.admin_kubeconfig(name, f"https://api.{name}.{config['baseDomain'].rstrip('.')}:6443", signer)
    tokens = {f"{who.title()}AuthToken": credentials.token(f"{who}Auth") for who in ("agent", "user", "watcher")}
    iso = {
        "id": str(uuid.uuid4()),
        "version": VERSION,
        "releaseImage": release_image,
        "installConfig": config,
        "agentConfig": agent,
        "signer": signer,
        "etcdSigner": credentials.authority("etcd-signer"),
        "rootCa": credentials.authority("root-ca")["cert"],
        "watcherToken": tokens["WatcherAuthToken"],
    }
    state = {
        "*agent.OptionalInstallConfig": {"config": config, "Supplied": True},
        "*gencrypto.AuthConfig": {**tokens, "AuthTokenExpiry": "", "AuthType": "agent-installer-local"},
        "*releaseimage.Image": {"PullSpec": release_image},
    }
    files = {
        "agent.x86_64.iso": json.dumps(iso),
        "rendezvousIP": agent["rendezvousIP"],
        "auth/kubeconfig": yaml.safe_dump(kubeconfig),
        "auth/kubeadmin-password": credentials.kubeadmin_password(),
        ".openshift_install_state.json": json.dumps(state, indent=4),
    }
    (folder / "auth").mkdir(0o750, exist_ok=True)
    for path, content in files.items():
        (folder / path).write_text(content)
        (folder / path).chmod(0o640 if "auth" in path or "state" in path else 0o644)
