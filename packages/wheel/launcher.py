#!python
"""Becomes the program of its own name, which lies in the package arrayd beside its libraries."""

import os
import signal
import sys
from importlib.util import find_spec

package = find_spec("arrayd")
if package is None or package.origin is None:
    sys.exit(f"{sys.executable} cannot find the package arrayd; install it again")
name = os.path.basename(os.path.realpath(__file__))
program = os.path.join(os.path.dirname(package.origin), "bin", name)
# Python ignores these, which the program would inherit.
for number in signal.SIGPIPE, signal.SIGXFSZ:
    signal.signal(number, signal.SIG_DFL)
try:
    os.execv(program, [program, *sys.argv[1:]])
except OSError as error:
    sys.exit(f"cannot run {program}: {error.strerror}")
