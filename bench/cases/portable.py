"""The portable file against the ordinary build. It needs micromamba."""

import subprocess

from harness import ROOT, Bench, BenchError, Command, Row
from recordings import (compiler_recording, memory_million, python_dwarf, python_million,
                        python_short)

PEER = "the ordinary build"
STARTS = 200


def run(bench: Bench) -> None:
    subprocess.run([ROOT / "scripts" / "build-portable"], check=True, stdout=subprocess.DEVNULL)
    programs = {"portable": ROOT / "build" / "portable" / "hotline", PEER: bench.hotline}

    def compare(work: str, before: Command, arguments: Command) -> None:
        ours, theirs = bench.medians({name: [*before, program, *arguments]
                                      for name, program in programs.items()}).values()
        if not ours.text() or ours.text() != theirs.text():
            raise BenchError(f"{work}: the two builds print different text")
        bench.rows.append(Row(work, "s", ours.seconds, PEER, theirs.seconds, goal=1 / 1.1))

    compare(f"{STARTS} starts", ["sh", "-ec", f'for _ in $(seq {STARTS}); do "$@"; done', "sh"],
            ["--version"])
    works: dict[str, Command] = {
        "Flat report": ["report", "--stdio", "-i", python_million(bench)],
        "Frame-pointer report": ["report", "--stdio", "-i", compiler_recording(bench)],
        "DWARF report": ["report", "--stdio", "--inline", "-i", python_dwarf(bench)],
        "Source lines": ["report", "--stdio", "-s", "srcline", "-i", python_short(bench)],
        "Annotate": ["annotate", "--stdio2", "-i", python_short(bench), "_PyEval_EvalFrameDefault"],
        "c2c report": ["c2c", "report", "--stdio", "-i", memory_million(bench)],
        "`script`": ["script", "-i", python_million(bench)],
    }
    for work, arguments in works.items():
        compare(work, [], arguments)
