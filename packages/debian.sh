#!/usr/bin/env bash
# Usage: debian.sh BUILD OUTPUT
# Makes the Debian packages from a finished build tree, and compiles nothing.
set -euo pipefail
umask 022

here=$(realpath "$(dirname "$0")")
build=$(realpath "$1")
mkdir -p "$2"
output=$(realpath "$2")
version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build/CMakeCache.txt")
name=${DEBFULLNAME:-$(git -C "$here" config user.name 2>/dev/null || id -un)}
address=${DEBEMAIL:-$(git -C "$here" config user.email 2>/dev/null || echo "$(id -un)@$HOSTNAME")}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/source"
cd "$work/source"
cp -r "$here/debian" .
sed -i "/^Source:/a Maintainer: $name <$address>" debian/control
sed '1,/^Copyright/d; s/^$/./; s/^/ /' "$here/../LICENSE" | tail -n +2 >>debian/copyright
cat >debian/changelog <<EOF
arrayd ($version) unstable; urgency=medium

  * Build arrayd $version.

 -- $name <$address>  $(date -R -d "@${SOURCE_DATE_EPOCH:-$EPOCHSECONDS}")
EOF

export DEB_RULES_REQUIRES_ROOT=no DEB_BUILD_OPTIONS="noautodbgsym ${DEB_BUILD_OPTIONS:-}"
if ! BUILD=$build make -f debian/rules binary >"$work/log" 2>&1; then
    cat "$work/log" >&2
    exit 1
fi
mv "$work"/*.deb "$output"
