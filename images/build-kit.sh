#!/bin/bash
# build-kit.sh OUT.tar REPOSITORY KUBERNETES_VERSION BASE.tar PACKAGE...: the images, in the form of `docker save`.
# A package is one of conda's, or a project's own release: a program, or an archive that holds it.
source "$(dirname "$0")/build-common.sh"
out=$1 repository=$2 version=$3 base=$4
shift 4
need jq:jq unzip:unzip zstd:zstd bzip2:bzip2 strip:binutils
cd "$work"
mkdir -p packages/bin archive layers

for package; do
  echo "unpacking $(basename "$package")"
  case $package in
    *.conda) unzip -p "$package" 'pkg-*.tar.zst' | tar -C packages --zstd -x ;;
    *.tar.bz2) tar -C packages -xf "$package" ;;
    *.tar.gz | *.tgz) tar -C packages/bin -xf "$package" ;;
    *) cp "$package" packages/bin/ ;;
  esac
done

# programs LAYER PROGRAM...
programs() {
  local bin=layers/$1/usr/local/bin program
  shift
  mkdir -p "$bin"
  for program; do strip -o "$bin/$program" "packages/bin/$program" && chmod 755 "$bin/$program" || return; done
}
programs kubernetes kube-{apiserver,controller-manager,scheduler,proxy} kubelet kubectl
programs coredns coredns
programs traefik traefik
# For the nodes themselves, where `tools` links to them.
mkdir archive/clients
for program in helm crictl; do strip -o "archive/clients/$program" "packages/bin/$program" && chmod 755 "archive/clients/$program"; done

mkdir layers/tools
overlay "$here/tools" layers/tools
install "$here/system/usr/lib/labwright/guard-kernel" layers/tools/opt/rke-tools/

mkdir -p layers/busybox/bin && mkdir -m 1777 layers/busybox/tmp
tar -xOf "$base" ./usr/bin/busybox >layers/busybox/bin/busybox && chmod 755 layers/busybox/bin/busybox
for applet in $(layers/busybox/bin/busybox --list); do
  [ "$applet" = busybox ] || ln -s busybox "layers/busybox/bin/$applet"
done

echo "packing the images"
declare -A digests
cp "$base" archive/base.tar
for layer in layers/*; do tar -C "$layer" --owner=0 --group=0 -cf "archive/${layer#*/}.tar" .; done
for layer in archive/*.tar; do digests[$(basename "$layer" .tar)]=sha256:$(sha256sum <"$layer" | cut -d' ' -f1); done

# image NAME:TAG CONFIG LAYER...
image() {
  local name=$1 config=$2 file=${1%:*}.json ids=() layer
  shift 2
  for layer; do ids+=("${digests[$layer]}"); done
  jq -n --arg name "$name" --arg cpu "$(dpkg --print-architecture)" --argjson config "$config" '{
    os: "linux", architecture: $cpu, rootfs: {type: "layers", diff_ids: $ARGS.positional},
    config: ({Env: ["PATH=/usr/local/bin:/usr/sbin:/usr/bin:/bin"], Labels: {name: $name}} + $config)
  }' --args "${ids[@]}" >"archive/$file"
  jq -n --arg file "$file" --arg tag "$repository/$name" \
    '{Config: $file, RepoTags: [$tag], Layers: [$ARGS.positional[] + ".tar"]}' --args "$@"
}
{
  image "kubernetes:v$version-rancher1" '{}' base kubernetes
  image etcd:v3.5.16 '{}' base
  image tools:v0.1.114 '{"Cmd": ["true"], "Volumes": {"/opt/rke-tools": {}}}' base tools
  image coredns:1 '{"Entrypoint": ["coredns"]}' base coredns
  image traefik:3 '{"Entrypoint": ["traefik"]}' base traefik
  image busybox:1 '{"Cmd": ["sh"]}' busybox
  image pause:1 '{"Cmd": ["sleep", "2147483647"]}' busybox
} | jq -s >archive/manifest.json
(cd archive && tar -cf "$out" -- *)
