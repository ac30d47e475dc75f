# warm-cache.py PORT FOLDER IMAGE...: has the image cache on this machine fetch each image. Python 2.7 and 3.
# Seats that all asked at once would all miss, and each miss counts as a pull.
# Prints a line as each image begins, and one that starts with "!" for each that fails.
import json, os, sys, time

try:
    from urllib.request import ProxyHandler, Request, build_opener
except ImportError:
    from urllib2 import ProxyHandler, Request, build_opener

PORT, FOLDER, IMAGES = sys.argv[1], sys.argv[2], sys.argv[3:]
ACCEPT = ", ".join(
    ["application/vnd.docker.distribution.manifest" + kind for kind in (".v2+json", ".list.v2+json")]
    + ["application/vnd.oci.image" + kind for kind in (".manifest.v1+json", ".index.v1+json")]
)
opener = build_opener(ProxyHandler({}))


def get(path):
    return opener.open(Request("http://127.0.0.1:%s/v2/%s" % (PORT, path), headers={"Accept": ACCEPT}), timeout=300)


def manifest_of(name, reference):
    found = json.loads(get("%s/manifests/%s" % (name, reference)).read().decode())
    if "manifests" not in found:
        return found
    for one in found["manifests"]:
        if (one["platform"]["os"], one["platform"]["architecture"]) == ("linux", "amd64"):
            return manifest_of(name, one["digest"])
    raise ValueError("it has no image for linux/amd64")


def wait_for(holds, seconds, what):
    for _ in range(seconds * 10):
        if holds():
            return
        time.sleep(0.1)
    raise IOError(what)


def warm(image):
    name, reference = image.split("@") if "@" in image else image.rsplit(":", 1)
    name = name.split(":")[0]
    manifest = manifest_of(name, reference)
    for blob in [manifest["config"]] + manifest["layers"]:
        # The cache keeps a layer for each repository, and stores it beside answering.
        link = os.path.join(FOLDER, "docker/registry/v2/repositories", name, "_layers", blob["digest"].replace(":", "/"), "link")
        if os.path.exists(link):
            continue
        reply = get("%s/blobs/%s" % (name, blob["digest"]))
        while reply.read(1 << 20):
            pass
        wait_for(lambda: os.path.exists(link), 300, "the cache did not keep " + blob["digest"])


def answers():
    try:
        return get("")
    except IOError:
        return False


def say(line):
    print(line)
    sys.stdout.flush()


wait_for(answers, 120, "the cache does not answer")
for image in IMAGES:
    say(image)
    try:
        warm(image)
    except (IOError, ValueError, KeyError) as error:
        say("!%s: %s" % (image, error))
