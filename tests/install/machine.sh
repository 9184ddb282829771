#!/bin/sh
# Usage: machine.sh BASE FOLDER HIDDEN..., in new mount and process namespaces.
# Makes FOLDER/root a copy of the system at BASE whose changes stay in memory, with FOLDER/shared as
# its /mnt and the HIDDEN folders empty. It lasts until the standard input ends.
set -eu
base=$1 shared=$2/shared layer=$2/layer root=$2/root
shift 2

mkdir "$layer" "$root"
mount -t tmpfs layer "$layer"
mkdir "$layer/upper" "$layer/work"
mount -t overlay root -o "lowerdir=$base,upperdir=$layer/upper,workdir=$layer/work" "$root"
for hidden in /dev /run /tmp "$@"; do
    [ ! -d "$root$hidden" ] || mount -t tmpfs -o mode=755 empty "$root$hidden"
done
chmod 1777 "$root/tmp"
for device in null zero random urandom; do
    touch "$root/dev/$device"
    mount --bind "/dev/$device" "$root/dev/$device"
done
ln -s /proc/self/fd "$root/dev/fd"
mount -t proc proc "$root/proc"
mount --bind -o ro /sys "$root/sys"
mount --bind "$shared" "$root/mnt"
# The host's own installation, and what would slow dpkg or keep it from calling systemctl.
rm -rf "$root/etc/arrayd" "$root/var/lib/man-db/auto-update" "$root/usr/sbin/policy-rc.d"

echo ready
read -r _
