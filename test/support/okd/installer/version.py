VERSION = "4.21.0-okd-scos.11"
RELEASE_IMAGE = "quay.io/okd/scos-release@sha256:" + "0" * 64
