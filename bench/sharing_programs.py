"""The programs in tests/programs/sharing, and what `hotline c2c` must say of each."""

import json
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import ROOT, Bench, BenchError, Command, output_of

FOLDER = ROOT / "tests" / "programs" / "sharing"
COMPILERS = {".c": ["gcc-12", "clang-19"], ".cpp": ["g++-12", "clang++-19"], ".rs": ["rustc"]}

Finding = dict[str, Any]


@dataclass(frozen=True)
class Program:
    source: Path
    compiler: str

    def header(self, key: str) -> list[str]:
        found = re.search(rf"^// {key}: (.*)", self.source.read_text(), re.MULTILINE)
        return found[1].split() if found else []

    @property
    def name(self) -> str:
        return str(self.source.relative_to(FOLDER).with_suffix(""))

    @property
    def verdict(self) -> str:
        return self.header("verdict")[0]

    @property
    def has_twin(self) -> bool:
        return re.search("APART|PADDED", self.source.read_text()) is not None

    def build(self, bench: Bench, padded: bool = False) -> Path:
        rust = self.compiler == "rustc"
        flags = ["-O", "-g"] if rust else ["-O2", "-g", "-pthread", *self.header("flags")]
        if padded:
            flags += ["--cfg", "PADDED"] if rust else ["-DPADDED"]
        edited = max(path.stat().st_mtime_ns for path in (self.source, FOLDER / "harness.h"))
        name = f"{self.source.stem}{'-padded' * padded}-{self.compiler}-{edited:x}"
        return bench.input(name, lambda path: subprocess.run(
            [self.compiler, self.source, *flags, "-o", path], check=True))

    def fault_in(self, lines: list[Finding]) -> str | None:
        """What is wrong with the findings for a planted program, if anything is."""
        if not lines:
            return "nothing found"
        if lines[0]["verdict"] != self.verdict:
            return f"verdict {lines[0]['verdict']}"
        accesses = lines[0]["accesses"]
        for field in self.header("fields"):
            if not any(str(access["field"]).endswith(field) for access in accesses):
                return f"no field {field}"
        for number, text in enumerate(self.source.read_text().splitlines(), start=1):
            place = f"{self.source.name}:{number}"
            if text.endswith("// contended") and all(a["srcline"] != place for a in accesses):
                return f"no line {place}"
        return None


def programs(folder: Path = FOLDER) -> list[Program]:
    found = [Program(source, compiler) for source in sorted(folder.iterdir())
             for compiler in COMPILERS.get(source.suffix, [])]
    if missing := {program.compiler for program in found if not shutil.which(program.compiler)}:
        raise BenchError(f"{', '.join(sorted(missing))} must be installed")
    return found


def examine(bench: Bench, command: Command) -> tuple[list[Finding], str]:
    """Runs `command` under the timer method. Returns the contended lines, and what it printed."""
    printed = bench.scratch / "printed"
    document = output_of([bench.hotline, "c2c", "--source", "timer", "--format", "json", "--",
                          "sh", "-c", 'exec "$@" >"$0"', printed, *command])
    return json.loads(document)["lines"], printed.read_text()
