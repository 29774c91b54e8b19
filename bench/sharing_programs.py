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
COMPILERS = {".c": ["gcc", "clang-19"], ".cpp": ["g++", "clang++-19"], ".rs": ["rustc"],
             ".go": ["go"]}

Report = dict[str, Any]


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
        return re.search(r'APART|PADDED|\.c"', self.source.read_text()) is not None

    def build(self, bench: Bench, padded: bool = False) -> Path:
        edited = max(path.stat().st_mtime_ns for path in (self.source, FOLDER / "harness.h"))
        name = f"{self.source.stem}{'-padded' * padded}-{self.compiler}-{edited:x}"
        return bench.input(name, lambda path: subprocess.run(
            self.build_command(bench, path, padded), check=True))

    def build_command(self, bench: Bench, output: Path, padded: bool) -> Command:
        if self.compiler == "go":
            copy = bench.scratch / self.source.name
            text = self.source.read_text()
            copy.write_text(text.replace("//PADDED ", "") if padded else text)
            return ["go", "build", "-o", output, copy]
        if self.compiler == "rustc":
            flags = ["-O", "-g", *["--cfg", "PADDED"] * padded]
        else:
            flags = ["-O2", "-g", "-pthread", *self.header("flags"), *["-DPADDED"] * padded]
        return [self.compiler, self.source, *flags, "-o", output]

    def fault_in(self, report: Report) -> str | None:
        """What is wrong with the first finding for a planted program, if anything is."""
        if not report["findings"]:
            return "nothing found"
        finding = report["findings"][0]
        if finding["verdict"] != self.verdict:
            return f"verdict {finding['verdict']}"
        accesses = report["lines"][finding["shown"]]["accesses"]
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


def examine(bench: Bench, command: Command) -> tuple[Report, str]:
    """Runs `command` under the timer method. Returns the report, and what it printed."""
    printed = bench.scratch / "printed"
    document = output_of([bench.hotline, "c2c", "--source", "timer", "--format", "json", "--",
                          "sh", "-c", 'exec "$@" >"$0"', printed, *command])
    return json.loads(document), printed.read_text()
