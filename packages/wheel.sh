#!/usr/bin/env bash
# Usage: wheel.sh BUILD OUTPUT
# Compiles the package with the daemon and its CPU backend in the folder BUILD, and makes a wheel
# that holds their libraries too. The archive of the sources beside it is what the GPL asks for.
set -euo pipefail
umask 022

here=$(realpath "$(dirname "$0")")
mkdir -p "$1" "$2"
build=$(realpath "$1")
output=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

[[ -x $build/tools/bin/pip ]] || python3 -m venv "$build/tools"
PATH=$build/tools/bin:$PATH
pip install --quiet --disable-pip-version-check --requirement "$here/wheel/requirements.txt"

pyproject-build --quiet --sdist --wheel --outdir "$work/plain" -Cbuild-dir="$build" \
    -Ccmake.define.ARRAYD_CUDA=OFF -Ccmake.define.ARRAYD_OPENCL=OFF "$here/.."
auditwheel repair --wheel-dir "$work/repaired" "$work"/plain/*.whl
wheel unpack --dest "$work/unpacked" "$work"/repaired/*.whl
python "$here/wheel/licences.py" "$work"/unpacked/*
wheel pack --dest-dir "$output" "$work"/unpacked/*
mv "$work"/plain/*.tar.gz "$output"
