"""Reports with call graphs, from stack copies and from frame pointers, and unwinding alone.

Unwinding alone is compared with samply 0.13, which must be on PATH.
"""

import json
import re
import shutil
from collections import Counter
from pathlib import Path
from typing import Any

from harness import Bench, BenchError, Measurement, Row, output_of
from recordings import compiler_recording, python_dwarf, sample_count


def shares(report: Measurement) -> dict[str, tuple[float, float]]:
    """Children and Self, of the first row of each function."""
    rows = re.findall(r"^ +([\d.]+)% +([\d.]+)% .* \[[.k]\] ([^\s(]+)", report.text(), re.MULTILINE)
    return {name: (float(children), float(own)) for children, own, name in reversed(rows)}


def reports_agree(ours: Measurement, theirs: Measurement) -> bool:
    """Both have trees, and nearly all of perf's hottest functions have the same two shares.

    perf shows a function as inlined when its names in the symbols and in DWARF differ.
    """
    mine, other = shares(ours), shares(theirs)
    hottest = sorted(other, key=lambda name: -other[name][1])[:20]
    alike = [name for name in hottest if name in mine
             and all(abs(left - right) < 0.5 for left, right in zip(mine[name], other[name]))]
    return len(alike) >= 16 and "|--" in ours.text() and "|--" in theirs.text()


def race_reports(bench: Bench, kind: str, recording: Path, goal: float) -> None:
    report: list[str | Path] = ["report", "-i", recording, "--stdio", "--inline"]
    bench.race(f"{kind}, {sample_count(bench, recording) / 1000:.0f}k samples", report,
               bench.on_newer_perfs(report), reports_agree, goal, memory_goal=4)


def whole_stacks(thread: dict[str, Any]) -> int:
    """The samples of a thread in samply's output that end at its commonest root."""
    roots: list[int] = []
    for stack, caller in enumerate(thread["stackTable"]["prefix"]):
        roots.append(stack if caller is None else roots[caller])
    ends = Counter(roots[stack] for stack in thread["samples"]["stack"] if stack is not None)
    return max(ends.values(), default=0)


def race_unwinding(bench: Bench, recording: Path) -> None:
    """A table of objects with their callees needs every stack, and no debug information.

    samply names nothing, so hotline gets a stand-in for the kernel's long list of symbols. It still
    reads those of the program.
    """
    samply = shutil.which("samply")
    if samply is None:
        raise BenchError("samply is not on PATH; get it with `micromamba install -c conda-forge "
                         "samply=0.13`")
    name = output_of([samply, "--version"]).strip()
    converted = bench.scratch / "samply.json"
    kallsyms = bench.scratch / "kallsyms"
    kallsyms.write_text("ffffffff81000000 T _text\nffffffff81000010 T kernel\n"
                        "ffffffff81000020 T _etext\n")
    results = bench.medians({
        "hotline": [bench.hotline, "report", "-i", recording, "--stdio", "-s", "dso", "-g", "none",
                    "--no-inline", "--kallsyms", kallsyms],
        name: [samply, "import", "--save-only", "-o", converted, recording]})

    stacks = output_of([bench.hotline, "script", "-i", recording, "-F", "tid,ip", "--no-inline"])
    # Frames cannot be counted, because samply does not restore tail calls.
    ours = max(Counter(stack.split()[-1] for stack in stacks.strip().split("\n\n")).values())
    theirs = sum(map(whole_stacks, json.loads(converted.read_text())["threads"]))
    if abs(ours - theirs) > 0.02 * ours:
        raise BenchError(f"hotline found {ours} whole stacks, and samply {theirs}")
    bench.rows.append(Row("Unwinding alone", "s", results["hotline"].seconds, name,
                          results[name].seconds, goal=2))


def run(bench: Bench) -> None:
    race_reports(bench, "DWARF report with inlining", python_dwarf(bench), goal=40)
    race_reports(bench, "Frame-pointer report", compiler_recording(bench), goal=25)
    race_unwinding(bench, python_dwarf(bench))
