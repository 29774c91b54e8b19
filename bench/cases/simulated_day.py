"""The memory of `top` through a day of the large machine's processes, at 4 Hz for each CPU."""

from cases.large_machine import FRAME_POINTERS, run_top
from harness import Bench, Row


def run(bench: Bench) -> None:
    day = run_top(bench, ["--seconds", "86400", "--unpaced", "-F", "4", "-d", "0.02",
                          *FRAME_POINTERS])
    print("  peak MB in each hour:", *(round(peak) for peak in day.peak_megabytes))
    bench.rows.append(Row("A simulated day: memory in hours 13 to 24", "MB",
                          max(day.peak_megabytes[12:]), "hotline in hours 1 to 12",
                          max(day.peak_megabytes[:12]), goal=0.9))
