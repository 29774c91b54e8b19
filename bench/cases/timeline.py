"""How soon a range of time is shown, and the memory that the timeline of an hour takes."""

import random
import statistics
import struct
from array import array
from collections.abc import Iterator

from harness import Bench, Row, output_of
from memory_recording import PID, THREADS, USER, process_records, record, write_recording
from recordings import PYTHON, python_million
from terminal import on_terminal

HERTZ = 4000
PERIOD = 10**9 // HERTZ
IP_TID_TIME_CPU = 0x1 | 0x2 | 0x4 | 0x80
SAMPLE = struct.Struct("<IHHQIIQQ")


def hour_of_records(bench: Bench) -> Iterator[bytes]:
    """Each second has the same addresses, drawn from a real profile."""
    script = output_of([bench.hotline, "script", "-i", python_million(bench), "-F", "ip,dso"])
    addresses = [int(line.split()[0], 16) for line in script.splitlines() if str(PYTHON) in line]
    drawn = random.Random(1).choices(addresses, k=HERTZ * THREADS)
    words = array("Q", b"".join(
        SAMPLE.pack(9, USER, SAMPLE.size, ip, PID, PID + index % THREADS, 0, index % THREADS)
        for index, ip in enumerate(drawn)))
    yield process_records(PYTHON)
    for second in range(3600):
        words[3::5] = array("Q", range(2 + second * 10**9, (second + 1) * 10**9, PERIOD // THREADS))
        yield words.tobytes() + record(68, b"", 0)


def selecting(bench: Bench) -> None:
    recording = python_million(bench)
    waits = []
    for _ in range(bench.runs):
        with on_terminal([bench.hotline, "report", "-i", recording]) as terminal:
            terminal.await_text(b"PyEval")
            terminal.read(2)
            terminal.press(b"T", b"running")
            terminal.press(b" \x1b[F\x1b[D", b"Selected")
            terminal.read(0.3)
            # The screen is drawn once the rows are ready, unless that takes over 30 ms.
            waits.append(terminal.press(b"\n", b"--time"))
    peer = bench.measure("perf", [bench.installed_perf.path, "report", "--stdio", "-i", recording,
                                  "--time", "0%-99%"])
    work = "Showing a range of a million samples"
    bench.rows.append(Row(work, "s", statistics.median(waits), "the limit", 0.1, 1))
    bench.rows.append(Row(work, "s", statistics.median(waits), bench.installed_perf.name,
                          peer.seconds))


def hour(bench: Bench) -> None:
    recording = bench.scratch / "hour.data"
    write_recording(recording, (1, 0, PERIOD), IP_TID_TIME_CPU, hour_of_records(bench))
    with on_terminal([bench.hotline, "report", "-i", recording]) as terminal:
        seconds = terminal.await_text(b"PyEval")
        terminal.press(b"T", b"running")
        terminal.press(b" \x1b[F\n", b"--time")
        terminal.read(seconds + 2)
        print(f"  the hour opened in {seconds:.1f} s")
        bench.rows.append(Row("The timeline of an hour at 4 kHz on eight threads", "MB",
                              terminal.peak_megabytes(), "the limit", 500, 1))
    recording.unlink()


def run(bench: Bench) -> None:
    selecting(bench)
    hour(bench)
