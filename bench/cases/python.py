"""What reading Python's stacks costs the target, beside py-spy with native frames."""

import statistics
import subprocess

from harness import ROOT, Bench, Command, Row, bare_environment, output_of

PROGRAMS = ROOT / "build" / "conda" / "python3.13" / "bin"


def run(bench: Bench) -> None:
    subprocess.run([ROOT / "scripts" / "install-runtimes"], check=True)
    spy = output_of([PROGRAMS / "py-spy", "--version"]).strip()
    profilers: dict[str, Command] = {
        "alone": [],
        "hotline": [bench.hotline, "record", "-q", "-N", "-o", bench.scratch / "python.data", "--"],
        spy: [PROGRAMS / "py-spy", "record", "--native", "-o", bench.scratch / "spy.svg", "--"],
    }
    for threads in 1, 50:
        target: Command = [PROGRAMS / "python3", ROOT / "bench/workloads/python_threads.py",
                           str(threads), bench.scratch / "seconds"]

        def seconds(profiler: str) -> float:
            # py-spy may fail to reap its child, after all is done.
            subprocess.run([*profilers[profiler], *target], capture_output=True,
                           env=bare_environment(bench.scratch))
            taken = float((bench.scratch / "seconds").read_text())
            (bench.scratch / "seconds").unlink()
            return taken

        # A shared machine's speed drifts, so only neighbouring runs are compared.
        pairs = [(seconds("alone"), seconds("hotline")) for _ in range(5 * bench.runs)]
        alone = statistics.median(pair[0] for pair in pairs)
        ours = alone * statistics.median(pair[1] / pair[0] for pair in pairs)
        theirs = statistics.median(seconds(spy) for _ in range(bench.runs))
        work = f"A Python program with {threads} thread{'s' * (threads > 1)}"
        bench.rows.append(Row(work, "s", ours, "no profiler", alone, 1 / 1.03))
        bench.rows.append(Row(work, "s", ours, f"{spy} --native", theirs, 1))
