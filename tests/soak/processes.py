"""Children of the warm parent, their pace, and the pipe on which they say what has happened."""

import ctypes
import math
import os
import signal
import time
import traceback

BEAT_SECONDS = 0.5
LIBC = ctypes.CDLL(None)


def fork(function, *arguments):
    """The child takes SIGTERM only in `pause`, and ends by C's exit, which says goodbye."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    if pid := os.fork():
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return pid
    try:
        function(*arguments)
    except BaseException:
        os.write(2, traceback.format_exc().encode())
        os._exit(1)
    LIBC.exit(0)


def pause(seconds):
    """Ends on a beat that all share, so that requests come in crowds. False once told to stop."""
    now = time.monotonic()
    left = math.ceil((now + seconds) / BEAT_SECONDS) * BEAT_SECONDS - now
    time.sleep(left % BEAT_SECONDS)
    while signal.SIGTERM not in signal.sigpending() and (left := left - BEAT_SECONDS) >= 0:
        time.sleep(BEAT_SECONDS)
    return signal.SIGTERM not in signal.sigpending()


def report(slot, event):
    os.write(1, f"{slot} {event}\n".encode())
