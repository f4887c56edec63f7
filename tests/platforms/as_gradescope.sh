#!/usr/bin/env bash
# Runs a command as root in a folder laid out like Gradescope's image, with an older Python as its python3.
# What it installs is gone when it ends.
# Usage: unshare --mount as_gradescope.sh ROOT PYTHON_PREFIX COMMAND...
set -euo pipefail
root=$1 python=$2
shift 2

mkdir -p "$root"/{dev,proc,sys,opt,root,tmp}
chmod 755 "$root"
chmod 700 "$root/root"
mount -t tmpfs -o mode=1777 tmpfs "$root/tmp"
mount -t tmpfs -o mode=755 tmpfs "$root/opt"
for path in /usr /etc /bin /sbin /lib /lib64 "$python"; do
    if [[ -L $path ]]; then
        ln -sfn "$(readlink "$path")" "$root$path"
    elif [[ -d $path ]]; then
        mkdir -p "$root$path"
        mount --bind -o ro "$path" "$root$path"
    fi
done
for path in /dev /proc /sys; do
    mount --rbind "$path" "$root$path"
done

export PATH=$python/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root TMPDIR=/tmp
exec chroot "$root" env --chdir=/autograder "$@"
