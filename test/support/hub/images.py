# Stand-ins for Rancher's images: one of the guest's own images, and a layer with the folder of that name.
import functools, hashlib, io, json, os, re, subprocess, tarfile

HERE, BLOBS = os.path.dirname(__file__), "/var/lib/docker/hub"
OURS = "images.invalid/labwright/"
PYTHON = ["/usr/bin/python3", "/usr/bin/python3.13", "/usr/lib/python3.13", "/usr/bin/openssl", "/usr/lib/ssl/openssl.cnf"]
PYTHON += [f"/usr/lib/x86_64-linux-gnu/{name}" for name in os.listdir("/usr/lib/x86_64-linux-gnu") if name.startswith("libexpat")]


def program(name):
    return {"Entrypoint": ["python3", f"/stand-in/{name}.py"], "Cmd": None}


# The name's pattern, our image, the folder, and what else the original's configuration has.
RECIPES = [
    ("hyperkube", "kubernetes", None, {}),
    ("etcd", "etcd", None, {}),
    ("rke-tools", "tools", "rke-tools", {}),
    ("calico-cni", "tools", "calico", {}),
    ("calico-node", "tools", "calico", {"Cmd": ["calico-node"]}),
    ("calico-kube-controllers", "tools", "calico", {"Cmd": ["sleep", "infinity"]}),
    ("flannel-flannel", "tools", "flannel", {}),
    ("coredns-coredns", "coredns", None, {}),
    ("autoscaler", "tools", None, {}),
    ("nginx-ingress-controller$", "etcd", "python", program("ingress")),
    ("webhook-certgen", "etcd", "python", program("certgen")),
    ("metrics-server", "etcd", "python", program("metrics")),
    ("pause", "pause", None, {}),
    ("", "busybox", None, {}),
]


@functools.cache
def pack(folder):
    subprocess.check_call(["tar", "-C", folder, "-cf", f"{BLOBS}/new", "."])
    with open(f"{BLOBS}/new", "rb") as archive:
        digest = hashlib.file_digest(archive, "sha256").hexdigest()
    os.rename(f"{BLOBS}/new", f"{BLOBS}/{digest}")
    return "sha256:" + digest


def save():
    """Packs our images' layers, and returns each one's configuration by its name.

    `docker save` cannot mount layers that lie in the node image."""
    os.makedirs(BLOBS)
    names = subprocess.check_output(["docker", "images", "--format", "{{.Repository}}:{{.Tag}}", OURS + "*"], text=True)
    wanted, saved = [name for name in names.split() if "traefik" not in name], {}
    for image in json.loads(subprocess.check_output(["docker", "image", "inspect", *wanted])):
        store = image["GraphDriver"]["Data"]
        folders = [*filter(None, reversed(store.get("LowerDir", "").split(":"))), store["UpperDir"]]
        saved[re.split("[/:]", image["RepoTags"][0])[2]] = {
            "os": "linux",
            "architecture": image["Architecture"],
            "config": image["Config"],
            "rootfs": {"diff_ids": [pack(folder) for folder in folders]},
        }
    return saved


def layer_of(image, folder):
    archive, entry = io.BytesIO(), tarfile.TarInfo("image")
    entry.size = len(image)
    with tarfile.open(fileobj=archive, mode="w") as tar:
        tar.addfile(entry, io.BytesIO(image.encode()))
        if folder:
            tar.add(f"{HERE}/{folder}", ".")
        for path in PYTHON if folder == "python" else []:
            tar.add(path)
    return archive.getvalue()


def build(name, tag, ours):
    """Returns the configuration, and the layer that is the image's own."""
    _, base, folder, changes = next(recipe for recipe in RECIPES if re.search(recipe[0], name))
    layer = layer_of(f"{name}:{tag}", folder)
    layers = ours[base]["rootfs"]["diff_ids"] + ["sha256:" + hashlib.sha256(layer).hexdigest()]
    config = {**ours[base], "config": {**ours[base]["config"], **changes}, "rootfs": {"type": "layers", "diff_ids": layers}}
    return config, layer
