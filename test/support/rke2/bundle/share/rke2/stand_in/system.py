import os, subprocess, sys, threading, time

SHARE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
PIECES = "/usr/lib/small-cluster"
DATA = "/var/lib/rancher/rke2"
AGENT, SERVER = f"{DATA}/agent", f"{DATA}/server"
TLS = f"{SERVER}/tls"
KUBECONFIG = "/etc/rancher/rke2/rke2.yaml"
IMAGES = "images.invalid/labwright"


class Failure(Exception):
    pass


def log(message, level="info"):
    sys.stderr.write(f'time="{time.strftime("%FT%TZ", time.gmtime())}" level={level} msg="{message}"\n')


def run(*command, input=None):
    done = subprocess.run(command, input=input or "", capture_output=True, text=True)
    if done.returncode != 0:
        raise Failure(" ".join(done.stderr.split())[-300:].replace('"', "'"))
    return done.stdout


def piece(name, *arguments):
    return run(f"{PIECES}/{name}", *arguments)


def locate(program):
    return run(f"{SHARE}/pieces/locate", program).strip()


def kubectl(*arguments, input=None):
    return run(f"{DATA}/bin/kubectl", f"--kubeconfig={KUBECONFIG}", *arguments, input=input)


def read(path):
    with open(path) as file:
        return file.read()


def write(path, text):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = os.path.join(os.path.dirname(path), f".draft-{threading.get_ident()}")
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        file.write(text)
    os.rename(draft, path)


def link(target, path):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    if not os.path.lexists(path):
        os.symlink(target, path)


def until(waiting_for, work, level="info"):
    said = None
    while True:
        try:
            return work()
        except (Failure, OSError) as error:
            if str(error) != said:
                log(f"{waiting_for}: {error}", level)
            said = str(error)
            time.sleep(0.5)


def background(work, *arguments):
    threading.Thread(target=work, args=arguments, daemon=True).start()
