import os, signal, socket, sys, time
from . import agent, config, etcd, server
from .system import SERVER, SHARE, Failure, log, read


def main(arguments):
    try:
        run(*arguments)
    except (Failure, OSError) as error:
        log(f"starting kubernetes: {error}", "fatal")
        sys.exit(1)


def run(command, *arguments):
    version = read(f"{SHARE}/version").strip()
    if command == "--version":
        return print(f"rke2 version {version} (stand-in)")
    if command == "etcd-snapshot" and arguments[0] == "save":
        return save_snapshot(dict(zip(arguments[1::2], arguments[2::2])))
    if command not in ("server", "agent") or arguments:
        raise Failure(f"No help topic for '{command}'")
    log(f"Starting rke2 {version}")
    settings = config.load(command)
    agent.prepare()
    (server.start if command == "server" else agent.join)(settings)
    log("rke2 is up and running")
    socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b"READY=1", os.environ["NOTIFY_SOCKET"].replace("@", "\0"))
    signal.pause()


def save_snapshot(flags):
    if set(flags) - {"--name", "--dir"}:
        raise Failure("flag provided but not defined")
    name = f"{flags.get('--name', 'on-demand')}-{os.uname().nodename}-{int(time.time())}"
    etcd.etcdctl(etcd.LOCAL, "snapshot", "save", f"{flags.get('--dir', f'{SERVER}/db/snapshots')}/{name}")
