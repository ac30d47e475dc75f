#!/bin/bash
# make-rpm.sh OUT_FOLDER NAME VERSION RELEASE [TREE [SPEC_LINE...]]: a package that holds the files of TREE, or none.
set -euo pipefail
tree=${5:-$(mktemp -d)} spec=$(mktemp)
cat >"$spec" <<SPEC
Name: $2
Version: $3
Release: $4
Summary: stand-in for $2
License: none
AutoReqProv: no
$(printf '%s\n' "${@:6}")
%description
%install
cp -a $tree/. %{buildroot}
%files
$(cd "$tree" && find . ! -type d | cut -c2- | sed 's|^/etc/|%config(noreplace) &|')
SPEC
rpmbuild --quiet -bb --define "_rpmdir $1" --define '_rpmfilename %%{NVRA}.rpm' --define '__os_install_post :' "$spec" 2>"$spec.log" ||
  { cat "$spec.log" >&2; exit 1; }
