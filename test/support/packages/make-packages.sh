#!/bin/bash
# make-packages.sh deb|rpm RELEASE FOLDER: stand-ins for Docker's packages, named, versioned and related as those are.
# They carry no programs. They put Debian's real ones in place (see keep-docker.sh), with the package's version
# written over the one that is compiled in, so that the real daemon and CLI report it.
set -euo pipefail
format=$1 release=$2 out=$3
real=/usr/lib/real-docker
mkdir -p "$out"

stamp() { # PROGRAM PATH VERSION
  echo "LC_ALL=C sed 's/26\\.1\\.5+dfsg1/$3+dfsg1/g' $real/$1 >$2.new && chmod 755 $2.new && mv $2.new $2"
}

link() { mkdir -p "$root$(dirname "$1")" && ln -s "$real/$(basename "$1")" "$root$1"; }
unit() { install -Dm644 "$real/$1" "$root/usr/lib/systemd/system/$1"; }
booted() { echo "if [ -d /run/systemd/system ]; then systemctl daemon-reload; $1; fi"; }

# Sets what a package holds, and what it does when it is installed and removed.
describe() { # NAME VERSION
  root=$(mktemp -d) && chmod 755 "$root"
  needs='' conflicts='' installed=: removed=: starts=''
  case $1 in
  containerd.io)
    for path in /usr/bin/{containerd,containerd-shim-runc-v2,ctr,runc} /usr/sbin/runc; do link $path; done
    unit containerd.service
    conflicts='containerd, runc' starts=containerd.service ;;
  docker-ce)
    for path in /usr/bin/{docker-init,docker-proxy}; do link $path; done
    unit docker.service && unit docker.socket
    needs='containerd.io, docker-ce-cli' conflicts='docker.io, docker' starts=docker.service
    installed="groupadd -rf docker; $(stamp dockerd /usr/sbin/dockerd "$2")" removed='rm -f /usr/sbin/dockerd' ;;
  docker-ce-cli)
    conflicts='docker-cli, podman-docker'
    installed=$(stamp docker /usr/bin/docker "$2") removed='rm -f /usr/bin/docker' ;;
  esac
}

# As Docker's do, the debs start their service and the rpms do not.
deb() {
  describe "$1" "$2"
  local version="5:$2-1~ubuntu.$release"
  [ "$1" != containerd.io ] || version=$2-1
  mkdir "$root/DEBIAN"
  printf '%s\n' "Package: $1" "Version: $version" 'Architecture: amd64' 'Maintainer: Labwright tests' \
    "Depends: $needs" "Conflicts: $conflicts" "Description: stand-in for $1" | grep -v ': $' >"$root/DEBIAN/control"
  printf '%s\n' '#!/bin/sh -e' "$installed" \
    ${starts:+"systemctl unmask $starts ${starts/docker.service/docker.socket}; systemctl enable $starts; $(booted "systemctl restart $starts")"} >"$root/DEBIAN/postinst"
  printf '%s\n' '#!/bin/sh -e' '[ "$1" = remove ] || exit 0' ${starts:+"$(booted "systemctl stop $starts")"} "$removed" >"$root/DEBIAN/prerm"
  chmod 755 "$root"/DEBIAN/p*
  dpkg-deb --build "$root" "$out/$1_${version#5:}_amd64.deb" >/dev/null
}

rpm() { # NAME VERSION [EPOCH [PROVIDES]]
  describe "$1" "$2"
  cat >"$root.spec" <<SPEC
Name: $1
Version: $2
Release: 1.el$release
Summary: stand-in for $1
License: none
AutoReqProv: no
${3:+Epoch: $3}
${4:+Provides: $4}
${needs:+Requires: $needs}
${conflicts:+Conflicts: $conflicts}
%description
%install
cp -a $root/. %{buildroot}
%post
$installed
${starts:+$(booted "systemctl try-restart $starts")}
%preun
[ \$1 = 0 ] || exit 0
${starts:+$(booted "systemctl disable --now $starts")}
$removed
%files
$(cd "$root" && find . ! -type d | cut -c2-)
SPEC
  rpmbuild --quiet -bb --define "_rpmdir $out" --define '_rpmfilename %%{NVRA}.rpm' --define '__os_install_post :' "$root.spec" 2>"$root.log" ||
    { cat "$root.log" >&2; exit 1; }
}

for version in 26.0.2 26.1.4 27.5.1; do
  $format docker-ce $version 3
  $format docker-ce-cli $version 1
done
for version in 1.7.27 2.1.5; do $format containerd.io $version; done

if [ "$format" = rpm ]; then
  # Empty: they tell rpm of what dpkg installed, and of a package that is in Docker's way.
  out=$out/system && mkdir -p "$out"
  rpm system-release "$release" '' "/bin/sh, system-release(releasever) = $release"
  for name in sudo firewalld chrony ethtool podman-docker; do rpm $name 1.0; done
fi
