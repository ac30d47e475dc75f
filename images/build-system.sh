#!/bin/bash
# build-system.sh OUT.tar DEBIAN.tar: adds our own files. A step of its own, so that editing one costs no download.
source "$(dirname "$0")/build-common.sh"

tar -C "$work" --numeric-owner -xf "$2"
overlay "$here/system" "$work"
tar -C "$work" --numeric-owner -cf "$1" .
