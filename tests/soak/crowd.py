"""Keeps a process alive for each role, kills and stops them at work, and counts the events."""

import os
import random
import select
import signal
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from clients import KINDS, Role
from processes import fork

PATIENCE_SECONDS = 180  # a client that says nothing for this long hangs
HARM_SECONDS = 0.5  # between one kill or stop and the next
LONGEST_STOP_SECONDS = 3


class Failure(Exception):
    pass


@dataclass
class Member:
    role: Role | None  # None for one that is not a client
    pid: int
    heard: float
    is_killed: bool = False
    stopped_until: float | None = None

    def signal(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.pid, number)


class Crowd:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.reader, self.writer = os.pipe()
        self.unread = b""
        self.members = {}
        self.events = Counter()
        self.next_harm = self.next_round = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for member in self.members.values():
            member.signal(signal.SIGKILL)
            os.waitpid(member.pid, 0)

    def start(self, slot, role, function, *arguments):
        """The child leads a process group, so that a signal also reaches what it forks."""

        def run():
            os.setpgid(0, 0)
            os.close(self.reader)
            os.dup2(self.writer, 1)
            function(*arguments, seed)

        seed = self.rng.getrandbits(31)
        pid = fork(run)
        with suppress(PermissionError, ProcessLookupError):  # the child was quicker
            os.setpgid(pid, pid)
        self.members[slot] = Member(role, pid, time.monotonic())

    def fill(self, roles):
        for role in roles:
            if role.slot not in self.members:
                self.start(role.slot, role, KINDS[role.kind], role)
                self.events["started"] += 1

    def lines(self, seconds):
        if select.select([self.reader], [], [], seconds)[0]:
            self.unread += os.read(self.reader, 1 << 16)
        *lines, self.unread = self.unread.split(b"\n")
        return [line.decode() for line in lines]

    def attend(self, harms):
        for line in self.lines(0.05):
            slot, event = line.split(" ", 1)
            if (member := self.members.get(int(slot))) and member.role:
                member.heard = time.monotonic()
                if event == "begin":
                    self.events[f"over {member.role.route}"] += 1
                    self.events[f"in {member.role.kind}"] += 1
                    if harms:
                        self.harm(member)
            self.events[event] += 1
        if time.monotonic() >= self.next_round:
            self.next_round = time.monotonic() + 0.2
            for slot in list(self.members):
                self.look_after(slot)

    def harm(self, member):
        if time.monotonic() < self.next_harm or member.is_killed or member.stopped_until:
            return
        time.sleep(self.rng.uniform(0, 0.003))
        self.next_harm = time.monotonic() + self.rng.uniform(0, 2 * HARM_SECONDS)
        if self.rng.random() < 0.5:
            member.is_killed = True
            member.signal(signal.SIGKILL)
        else:
            member.stopped_until = time.monotonic() + self.rng.uniform(0.2, LONGEST_STOP_SECONDS)
            member.signal(signal.SIGSTOP)

    def look_after(self, slot):
        member, now = self.members[slot], time.monotonic()
        pid, status = os.waitpid(member.pid, os.WNOHANG | os.WUNTRACED)
        if pid and os.WIFSTOPPED(status):
            self.events["stopped"] += 1
        elif pid:
            del self.members[slot]
            status = os.waitstatus_to_exitcode(status)
            if member.is_killed and status == -signal.SIGKILL:
                self.events["killed"] += 1
            elif status != 0:
                raise Failure(f"{member.role or 'a process'} ended with {status}")
        elif member.stopped_until and now >= member.stopped_until:
            member.stopped_until = None
            member.signal(signal.SIGCONT)
        elif member.role and now - member.heard > PATIENCE_SECONDS + 2 * member.role.pause_seconds:
            raise Failure(f"{member.role} hangs")

    def wait_for(self, slots):
        while any(slot in self.members for slot in slots):
            self.attend(harms=False)

    def dismiss(self, slots):
        for slot in slots:
            if slot in self.members:
                os.kill(self.members[slot].pid, signal.SIGTERM)
        self.wait_for(slots)
