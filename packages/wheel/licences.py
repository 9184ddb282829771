"""Adds to an unpacked wheel the licences of the libraries that auditwheel has copied into it."""

import hashlib
import platform
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

# By a library's name. Its package's copyright file has the details.
LICENCES = {
    r"libfftw3f?(_threads)?": "GPL-2.0-or-later",
    r"libopenblas.*|libblas|liblapacke?|libtmglib": "BSD-3-Clause",
    r"libgfortran": "GPL-3.0-or-later WITH GCC-exception-3.1",
    r"libquadmath": "LGPL-2.1-or-later",
    r"libsleef|libmsgpack-?c": "BSL-1.0",
    r"libcrypto": "Apache-2.0",
    r"libuv": "MIT",
    r"libncurses|libtinfo": "X11",
    r"libxxhash": "BSD-2-Clause",
}

NOTICE = """\
# Licences in this wheel

arrayd's own code is under the MIT licence, in `LICENSE`. The CPU backend,
`arrayd/lib/arrayd/cpu.so`, links FFTW, so that binary may be passed on only under the GNU General
Public License, version 2 or later. The daemon loads it. The Python package does not: it talks to
the daemon over a socket.

`arrayd.libs/` holds these libraries from {system}, changed only in their names and search paths.
The folder `bundled/` has each source package's copyright file, and the licences that those cite.

| File | Licence | Source package |
|---|---|---|
{rows}

## Sources

arrayd's are in `{release}.tar.gz`, which was made with this wheel. On that system,
`apt-get source PACKAGE=VERSION` fetches a library's. Debian keeps every version at
`https://snapshot.debian.org/package/PACKAGE/`, and Ubuntu at
`https://launchpad.net/ubuntu/+source/PACKAGE`.
"""


@dataclass
class Origin:
    package: str
    source: str
    version: str
    licence: str


def query(*arguments: str) -> str:
    return subprocess.run(["dpkg-query", *arguments], stdout=subprocess.PIPE, text=True).stdout


def find_origin(library: Path) -> Origin:
    """auditwheel puts the start of a file's SHA-256 in its name. Its own list of packages misses
    those whose files dpkg knows under /lib."""
    parts = re.fullmatch(r"(.*)-([0-9a-f]{8})(\..*)", library.name)
    if not parts:
        sys.exit(f"{library.name} is not named as auditwheel names its copies")
    stem, digest, suffix = parts.groups()
    licence = next((text for names, text in LICENCES.items() if re.fullmatch(names, stem)), None)
    if not licence:
        sys.exit(f"the licence of {library.name} is not known; add it to {__file__}")

    for line in query("--search", f"*/{stem}{suffix}").splitlines():
        package, _, path = line.rpartition(": ")
        if hashlib.sha256(Path(path).read_bytes()).hexdigest().startswith(digest):
            fields = "${Package} ${source:Package} ${source:Version}"
            name, source, version = query("--show", "--showformat", fields, package).split()
            return Origin(name, source, version, licence)
    sys.exit(f"{stem}{suffix} is from no Debian package, so its licence and source are not known")


def copy_texts(origin: Origin, folder: Path) -> None:
    copyright_file = Path("/usr/share/doc", origin.package, "copyright")
    if not copyright_file.exists():
        sys.exit(f"{copyright_file} is missing; install {origin.package} with its documents")
    shutil.copyfile(copyright_file, folder / f"{origin.source}.copyright")
    cited = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", copyright_file.read_text())
    # GCC's file cites only the newest LGPL.
    if origin.licence.startswith("LGPL-2.1"):
        cited.append("/usr/share/common-licenses/LGPL-2.1")
    for path in map(Path, cited):
        shutil.copyfile(path, folder / path.name)


def declare(metadata: Path, licences: set[str], files: list[str]) -> None:
    head, _, body = metadata.read_text().partition("\n\n")
    lines = [line for line in head.splitlines() if not line.startswith("License")]
    lines.append(f"License-Expression: {' AND '.join(sorted(licences))}")
    lines += [f"License-File: {file}" for file in files]
    metadata.write_text("\n".join(lines) + "\n\n" + body)


def main(wheel: Path) -> None:
    (information,) = wheel.glob("*.dist-info")
    texts = information / "licenses"
    (texts / "bundled").mkdir()
    origins = {file.name: find_origin(file) for file in sorted((wheel / "arrayd.libs").iterdir())}
    for origin in origins.values():
        copy_texts(origin, texts / "bundled")

    rows = (f"| {name} | {o.licence} | {o.source}={o.version} |" for name, o in origins.items())
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    notice = NOTICE.format(system=system, rows="\n".join(rows), release=information.stem)
    (texts / "NOTICE.md").write_text(notice)
    files = sorted(str(file.relative_to(texts)) for file in texts.rglob("*") if file.is_file())
    declare(information / "METADATA", {"MIT", *(o.licence for o in origins.values())}, files)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
