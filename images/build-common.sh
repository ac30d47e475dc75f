# Sourced by the build scripts, which run as root on Debian: on the workstation, or in a container.
set -euo pipefail
umask 022
here=$(dirname "$(readlink -f "$0")")
work=$(mktemp -d /var/tmp/labwright-build.XXXXXX)
trap 'rm -rf --one-file-system "$work"' EXIT

# need PROGRAM:PACKAGE... installs the packages whose programs are missing.
need() {
  local missing=() pair
  for pair; do command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}"); done
  [ ${#missing[@]} = 0 ] && return
  echo "installing ${missing[*]}"
  export DEBIAN_FRONTEND=noninteractive
  # One unreachable third-party repository must not stop the build; a package that is really missing does.
  flock /var/tmp/labwright-apt.lock bash -c 'apt-get update -q; apt-get install -qy --no-install-recommends "$@"' - \
    "${missing[@]}" debian-archive-keyring
}

# debian FOLDER PACKAGE... makes a minimal Debian 13.
debian() {
  local folder=$1 IFS=,
  shift
  need mmdebstrap:mmdebstrap
  # Its own mount namespace, so that a killed build leaves no mount behind.
  unshare --mount mmdebstrap --variant=minbase --include="$*" \
    --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' trixie "$folder"
  # mmdebstrap copies these from the machine that builds.
  : >"$folder/etc/resolv.conf"
  : >"$folder/etc/hostname"
}

# overlay SOURCE FOLDER copies our files in. Packing and Windows checkouts lose their modes.
overlay() {
  cp -r --no-preserve=all "$1/." "$2"
  (cd "$1" && grep -rl '^#!' .) | (cd "$2" && xargs chmod 755)
}
