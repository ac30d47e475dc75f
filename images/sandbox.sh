#!/bin/bash
# sandbox.sh start ROOT DATA RUN NAME: a Docker engine in namespaces of its own, with no route out.
# It runs from the file system ROOT, keeps its data in DATA, and listens on RUN/docker.sock.
set -euo pipefail
stage=$1 root=$2 data=$3 run=$4 name=$5
only_cgroup2() { [ "$(stat -fc %T /sys/fs/cgroup)" = cgroup2fs ]; }

# Each line: the controllers, this process's group, and the hierarchy's folder.
hierarchies() {
  local controllers group folder
  while IFS=: read -r _ controllers group; do
    folder=${controllers#name=}
    folder=/sys/fs/cgroup/${folder:-unified}
    [ ! -d "$folder" ] || echo "${controllers:-v2} $group $folder"
  done </proc/self/cgroup
}

join_cgroup() {
  echo "$1" >>"$run/cgroups"
  mkdir -p "$1"
  for setting in cpuset.cpus cpuset.mems; do
    if ! only_cgroup2 && [ -e "$1/$setting" ]; then cat "$1/../$setting" >"$1/$setting"; fi
  done
  echo $$ >"$1/cgroup.procs"
}

# As any container engine does. One that cannot be had is left for kubelet to name.
hand_down_controllers() {
  for controller in $(<"$1/cgroup.controllers"); do echo "+$controller" >"$1/cgroup.subtree_control" || true; done
}

mount_cgroups() {
  if only_cgroup2; then
    mount -t cgroup2 cgroup2 "$root/sys/fs/cgroup"
    # A group that hands controllers down may hold no process. The launcher has left already.
    mkdir -p "$root/sys/fs/cgroup/engine"
    echo $$ >"$root/sys/fs/cgroup/engine/cgroup.procs"
    hand_down_controllers "$root/sys/fs/cgroup"
    return
  fi
  mount -t tmpfs tmpfs "$root/sys/fs/cgroup"
  hierarchies | while read -r controllers _ folder; do
    mkdir "$root$folder"
    case $controllers in
      v2) mount -t cgroup2 cgroup2 "$root$folder" ;;
      name=*) mount -t cgroup -o "none,$controllers" cgroup "$root$folder" ;;
      *) mount -t cgroup -o "$controllers" cgroup "$root$folder" ;;
    esac
  done
}

case $stage in
  start) exec unshare --net --mount --uts --ipc --pid --fork --kill-child bash "$0" confine "${@:2}" ;;
  confine)
    if only_cgroup2; then
      hand_down_controllers /sys/fs/cgroup
      join_cgroup "/sys/fs/cgroup/$name"
    else
      # Below our own groups, so that their limits still hold.
      while read -r _ group folder; do join_cgroup "$folder${group%/}/$name"; done < <(hierarchies)
    fi
    exec unshare --cgroup bash "$0" enter "${@:2}"
    ;;
  enter)
    mount --bind "$root" "$root"
    mount -t proc proc "$root/proc"
    mount -t sysfs sysfs "$root/sys"
    mount_cgroups
    mount --rbind /dev "$root/dev"
    for folder in run tmp; do mount -t tmpfs tmpfs "$root/$folder"; done
    mount --bind "$data" "$root/var/lib/docker"
    # At the same path, so that a container can be given a folder below it.
    mkdir -p "$root$run"
    mount --bind "$run" "$root$run"
    cd "$root"
    pivot_root . mnt
    hash -r
    umount --lazy /mnt
    ip link set lo up
    /usr/lib/labwright/guard-kernel
    exec tini -- dockerd --host "unix://$run/docker.sock" --config-file /dev/null --bridge none
    ;;
esac
