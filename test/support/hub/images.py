# Stand-ins for Rancher's images: one of the guest's own images, and a layer with the folder of that name.
import hashlib, io, json, os, re, subprocess, tarfile

HERE, BLOBS = os.path.dirname(__file__), "/root/saved/blobs/sha256"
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


def save():
    """Unpacks our images, and returns each one's configuration by its name."""
    names = subprocess.check_output(["docker", "images", "--format", "{{.Repository}}:{{.Tag}}", OURS + "*"], text=True)
    wanted = [name for name in names.split() if "traefik" not in name]
    subprocess.check_call(f"mkdir /root/saved && docker save {' '.join(wanted)} | tar -xC /root/saved", shell=True)
    listed = json.load(open("/root/saved/manifest.json"))
    return {re.split("[/:]", one["RepoTags"][0])[2]: json.load(open("/root/saved/" + one["Config"])) for one in listed}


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
