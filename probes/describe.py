# Describes this node, and changes nothing. Python 2.7 and 3, with the standard library alone.
# main(REQUEST) prints {"items": {"KIND NAME": {...}}, "unseen": [KIND]}: see description.ts.
import fnmatch, glob, hashlib, json, os, re, stat, subprocess, threading

LARGEST_HASHED, SAMPLES, SAMPLE = 1 << 20, 32, 4096
LARGEST_TEXT, MOST_FILES = 16384, 20000
# They come and go with pods and Services.
OF_PODS = re.compile(r"\b(veth|cali|lxc|docker\d|br-[0-9a-f]{12})")
OF_SERVICES = re.compile(r"^(KUBE-(?!FORWARD$|POSTROUTING$|MARK-MASQ$|FIREWALL$)|CNI-(?!HOSTPORT-(MASQ|SETMARK))|cali|CILIUM|DOCKER(?!-USER)|f2b)")
SETTINGS = ["ipv4/ip_forward", "ipv4/ip_local_port_range", "ipv4/conf/*/forwarding", "ipv4/conf/*/rp_filter", "bridge/bridge-nf-call-iptables"]


def run(*command):
    with open(os.devnull) as nothing:
        child = subprocess.Popen(("timeout", "-k", "1", "15") + command, stdin=nothing, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    out, err = [part.decode("utf-8", "replace") for part in child.communicate()]
    return child.returncode, out, err


def lines_of(*command):
    code, out, err = run(*command)
    if code != 0:
        raise IOError(err)
    return [line.strip() for line in out.splitlines() if line.strip()]


def read(path):
    with open(path, "rb") as file:
        return file.read(LARGEST_HASHED).decode("utf-8", "replace")


def digest(content):
    return hashlib.sha256(content).hexdigest()[:16]


def matches(path, patterns):
    return any(fnmatch.fnmatch(path, pattern) for pattern in patterns)


def walk(patterns, ignored):
    for top in [found for pattern in patterns for found in glob.glob(pattern)]:
        if not os.path.isdir(top):
            yield top
        for folder, folders, names in os.walk(top):
            folders[:] = [name for name in folders if not ignored.match(folder + "/" + name)]
            for name in names:
                if not ignored.match(folder + "/" + name):
                    yield folder + "/" + name


def flaw_in(path, text):
    """The line and the problem, for the formats whose readers forgive nothing."""
    if re.search(r"^/etc/docker/daemon\.json$|/cni/net\.d/.*\.(conf|conflist|json)$", path) and (text.strip() or "/cni/" in path):
        try:
            json.loads(text)
        except ValueError as error:
            line = re.search(r"line (\d+)", str(error))
            return "is not JSON" + (" at line " + line.group(1) if line else "")
    if re.search(r"^/(etc/kubernetes|var/lib/rancher|etc/origin)/.*\.(pem|crt|key)$", path):
        blocks = re.findall(r"-----BEGIN [A-Z\d ]+-----\s([A-Za-z\d+/=\s]+)-----END", text)
        if not blocks or len(blocks) != text.count("-----BEGIN"):
            return "is no certificate or key"


def describe_file(path, how, request):
    status = os.lstat(path)
    if stat.S_ISLNK(status.st_mode):
        item = {"link": os.readlink(path)}
        if not (matches(path, request["held"]) and os.path.isfile(path)):
            return item
        status = os.stat(path)
    else:
        item = {}
    item["mode"] = "%o" % stat.S_IMODE(status.st_mode)
    if not stat.S_ISREG(status.st_mode):
        return item
    size = status.st_size
    if how == "present":
        return dict(item, size=min(size, 1))
    if how == "stamped":
        return dict(item, size=size, digest=str(int(status.st_mtime)))
    with open(path, "rb") as file:
        parts = [file.read(LARGEST_HASHED)] if size <= LARGEST_HASHED else []
        for number in range(0 if parts else SAMPLES):
            file.seek((size - SAMPLE) * number // (SAMPLES - 1))
            parts.append(file.read(SAMPLE))
    content = b"".join(parts)
    item.update(size=size, digest=digest(content))
    text = content.decode("utf-8", "replace")
    if size <= LARGEST_TEXT and status.st_mode & stat.S_IROTH and matches(path, request["held"]) and text.encode("utf-8") == content:
        item["text"] = text
    flaw = size <= LARGEST_HASHED and flaw_in(path, text)
    return dict(item, flaw=flaw) if flaw else item


def files(request):
    ignored, found = re.compile("|".join(fnmatch.translate(pattern) for pattern in request["ignored"])), {}
    for how in ("present", "hashed", "stamped"):
        for path in walk(request[how], ignored):
            if path not in found and len(found) < MOST_FILES:
                try:
                    found[path] = describe_file(path, how, request)
                except (IOError, OSError):
                    pass  # It went while we looked.
    return found


def process_state(pid):
    try:
        return read("/proc/%s/stat" % pid).rsplit(") ", 1)[1][0]
    except (IOError, OSError):
        return ""


def units(request):
    """Those that start at boot. The others come and go on demand."""
    names = set(os.path.basename(path) for path in glob.glob("/etc/systemd/system/*.wants/*.s*")) | set(request["units"])
    found = {}
    code, out, err = run("systemctl", "show", "-p", "Id,LoadState,ActiveState,SubState,UnitFileState,MainPID,Result,Type", *sorted(name for name in names if "@." not in name))
    if code != 0:
        raise IOError(err)
    for block in out.strip().split("\n\n"):
        unit = dict(line.split("=", 1) for line in block.splitlines())
        if unit["LoadState"] == "not-found" or unit.get("Type") == "oneshot":
            continue
        if unit["ActiveState"] == "failed" or unit["SubState"] == "auto-restart" or unit.get("Result", "success") != "success":
            state = "failed"
        elif unit["ActiveState"] == "inactive":
            state = "stopped"
        else:
            state = "frozen" if process_state(unit.get("MainPID")) == "T" else "running"
        found[unit["Id"]] = {"state": state, "boot": unit.get("UnitFileState", "")}
    return found


def needed_files(arguments, request):
    """The files that flags name, and those that a kubeconfig among them names."""
    paths = [argument.split("=", 1)[1] for argument in arguments if re.match(r"--[\w-]+=/\S+\.(pem|crt|key|yaml)$", argument)]
    paths = [path for path in paths if path.startswith(request["certificates"] + "/")]
    for path in [path for path in paths if path.endswith(".yaml") and os.path.isfile(path)]:
        paths += re.findall(r"(?m)^\s*(?:certificate-authority|client-certificate|client-key): \"?(/[^\s\"]+)", read(path))
    return sorted(set(paths))


def containers(request):
    if not request["docker"]:
        return {}
    names = [name for name in lines_of("docker", "ps", "--all", "--format", "{{.Names}}") if not name.startswith("k8s_")]
    found = {}
    for one in json.loads("".join(lines_of("docker", "container", "inspect", *names))) if names else []:
        name, state, config, host = one["Name"].lstrip("/"), one["State"], one["Config"], one["HostConfig"]
        item = found[name] = {"lines": ["the image " + config["Image"]], "state": "stopped"}
        # With a policy of restarts, only a person leaves one stopped.
        if state["Restarting"] or (state["Error"] and not state["Running"]):
            item["state"] = "failed"
        elif state["Running"]:
            item["state"] = "frozen" if state["Paused"] or process_state(state["Pid"]) == "T" else "running"
        # Anyone else's arguments can be anything.
        if name in request["services"]:
            item["lines"] += one["Args"] + ["the mount " + bind for bind in host["Binds"] or []]
            item["lines"] += ["the variable %s #%s" % (entry.split("=")[0], digest(entry.encode("utf-8"))) for entry in config["Env"] or []]
            item.update(boot=host["RestartPolicy"]["Name"], needs=needed_files(one["Args"], request))
    return found


def devices(request):
    found = {}
    for line in lines_of("ip", "-d", "-o", "link", "show"):
        name, flags, mtu = re.match(r"\d+: ([^:@\s]+)\S* <([^>]*)> mtu (\d+)", line).groups()
        mac, tunnel = re.search(r"link/ether (\S+)", line), re.search(r" (vxlan id \d+).* (dstport \d+)", line)
        if not OF_PODS.match(name):
            # A bridge takes the MTU of its ports.
            lines = ([] if re.search(r"\\\s+bridge ", line) else ["the MTU " + mtu]) + list(tunnel.groups() if tunnel else [])
            found[name] = {"state": "up" if "UP" in flags.split(",") else "down", "lines": lines, "mac": mac and mac.group(1)}
    for line in lines_of("ip", "-o", "-4", "address", "show"):
        name, address = line.split()[1], line.split()[3]
        if name in found and not name.startswith("kube-ipvs"):
            found[name]["lines"].append("the address " + address)
    for line in lines_of("tc", "qdisc", "show") if run("tc", "-V")[0] == 0 else []:
        kind, name = re.match(r"qdisc (\S+) \S+ dev (\S+)", line).groups()
        if name in found and kind in ("netem", "tbf"):
            found[name]["lines"].append("the queue " + kind)
    return found


def routes(request):
    lines = [re.sub(r" (linkdown|metric \d+|proto \S+|expires \S+)", "", line) for line in lines_of("ip", "-4", "route", "show")]
    lines += ["rule " + " ".join(line.split()[1:]) for line in lines_of("ip", "-4", "rule", "show")]
    return dict((line, {}) for line in lines if not OF_PODS.search(line))


def neighbours(request):
    """What this node has been told of others. What it has learned by itself expires."""
    found = {}
    for line in lines_of("ip", "-4", "neighbour", "show", "nud", "permanent"):
        match = re.match(r"(\S+) dev (\S+) lladdr (\S+)", line)
        if match and not OF_PODS.match(match.group(2)):
            found["%s on %s" % match.group(1, 2)] = {"mac": match.group(3)}
    for line in lines_of("bridge", "fdb", "show"):
        match = re.match(r"(\S+) dev (\S+) dst (\S+)", line)
        if match:
            found["%s through %s" % match.group(3, 2)] = {"mac": match.group(1)}
    return found


def rules(request):
    found, table = {}, ""
    for line in lines_of("iptables-save"):
        chain = re.match(r"(?:-A |:)(\S+)", line)
        if line.startswith("*"):
            table = line[1:]
        elif chain and not OF_SERVICES.match(chain.group(1)) and not OF_PODS.search(line) and not re.search(r"-j CNI-[0-9a-f]{8}|KUBE-ROUTER", line):
            policy = re.match(r":(\S+) (DROP)", line)
            if policy or line.startswith("-A"):
                found["-t %s %s" % (table, "-P %s %s" % policy.groups() if policy else re.sub(r' -m comment --comment ("[^"]*"|\S+)', "", line))] = {}
    for line in lines_of("nft", "--stateless", "list", "ruleset") if run("nft", "--version")[0] == 0 else []:
        if line.startswith("table "):
            table = " ".join(line.split()[1:3])
        elif not re.match(r"ip6? (filter|nat|mangle|raw|kube-proxy)$", table) and re.search(r"\b(drop|reject|snat|dnat|masquerade)\b", line):
            found["nft %s: %s" % (table, line)] = {}
    return found


def settings(request):
    paths = [path for pattern in SETTINGS for path in glob.glob("/proc/sys/net/" + pattern) if not OF_PODS.search(path)]
    found = dict((path[len("/proc/sys/"):].replace("/", "."), {"state": " ".join(read(path).split())}) for path in paths)
    return dict(found, hostname={"state": os.uname()[1]})


def mounts(request):
    found = {}
    for line in read("/proc/self/mounts").splitlines():
        _, path, kind, options = line.split()[:4]
        if not re.match(r"/(proc|sys|dev|run|snap|var/lib/(kubelet|docker|containerd|rancher|containers))(/|$)", path):
            found[path] = {"lines": ["the option " + option for option in options.split(",") if option in ("ro", "noexec")]}
    return found


def flaws(request):
    """What a program itself says of the settings that it would start with."""
    checks = [("/etc/ssh/sshd_config", ["sshd", "-t"])]
    checks += [("/etc/containerd/config.toml", ["containerd", "config", "dump"]), ("/etc/docker/daemon.json", ["dockerd", "--validate"])]
    found = {}
    for path, command in checks:
        code, _, err = run(*command) if os.path.exists(path) else (0, "", "")
        # The others are a timeout, a missing program, and a Docker from before 23.
        if code == 1 and not re.search(r"unknown flag|privilege separation", err):
            found[path] = "is refused by %s: %s" % (command[0], (err.strip().splitlines() or [""])[0])
    for number, line in enumerate(read("/etc/fstab").splitlines() if os.path.exists("/etc/fstab") else []):
        device = re.sub(r"^(UUID|LABEL|PARTUUID)=", lambda tag: "/dev/disk/by-%s/" % tag.group(1).lower(), (line.split() or [""])[0])
        if device.startswith("/dev/") and not os.path.exists(device) and not re.search(r"\b(nofail|noauto|swap)\b", line):
            found["/etc/fstab"] = "mounts %s at line %d, which does not exist" % (line.split()[0], number + 1)
    return found


def main(text):
    request, found = json.loads(text), {}
    parts = {"file": files, "unit": units, "container": containers, "device": devices, "route": routes}
    parts.update({"neighbour": neighbours, "rule": rules, "setting": settings, "mount": mounts})
    if request["withFlaws"]:
        parts["flaw"] = flaws

    def describe(kind):
        try:
            found[kind] = parts[kind](request)
        except Exception:
            pass  # It is told as not seen.

    threads = [threading.Thread(target=describe, args=(kind,)) for kind in parts]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    unseen = [kind for kind in parts if kind not in found and kind != "flaw"]
    for path, flaw in found.pop("flaw", {}).items():
        found.get("file", {}).get(path, {}).setdefault("flaw", flaw)
    items = dict(("%s %s" % (kind, name), item) for kind in found for name, item in found[kind].items())
    print(json.dumps({"items": items, "unseen": unseen}))
