"""Runs a program on a terminal of its own, and watches it."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import BenchError, Command, bare_environment


@dataclass(frozen=True)
class Terminal:
    descriptor: int
    pid: int
    started: float

    def read(self, seconds: float, until: bytes | None = None) -> bool:
        """Takes what is drawn for so long, or until that text. Says whether the text came."""
        deadline = time.perf_counter() + seconds
        seen = b""
        while (left := deadline - time.perf_counter()) > 0:
            if select.select([self.descriptor], [], [], left)[0]:
                seen = seen[-100:] + os.read(self.descriptor, 65536)
                if until and until in seen:
                    return True
        return False

    def await_text(self, text: bytes) -> float:
        """Returns the seconds since the program's start."""
        if not self.read(60, text):
            raise BenchError(f"{text.decode()} never appeared on the screen")
        return time.perf_counter() - self.started

    def press(self, key: bytes, answer: bytes | None = None) -> float:
        """Returns the seconds until `answer` is drawn."""
        pressed = time.perf_counter()
        os.write(self.descriptor, key)
        if answer:
            self.await_text(answer)
        return time.perf_counter() - pressed

    def cpu_seconds(self) -> float:
        """Of all its threads, to the nanosecond. 2 is the kernel's CPUCLOCK_SCHED."""
        return time.clock_gettime((~self.pid << 3) | 2)

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024


@contextmanager
def on_terminal(command: Command) -> Iterator[Terminal]:
    near_end, far_end = pty.openpty()
    fcntl.ioctl(near_end, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 120, 0, 0))
    with tempfile.TemporaryDirectory() as home:
        started = time.perf_counter()
        program = subprocess.Popen(["setsid", "--ctty", *command], cwd=home,
                                   stdin=far_end, stdout=far_end, stderr=far_end,
                                   env=bare_environment(home) | {"TERM": "xterm"})
        try:
            yield Terminal(near_end, program.pid, started)
        finally:
            program.kill()
            program.wait()
            os.close(near_end)
            os.close(far_end)
