"""A flat report of a million samples, beside merely reading them, and at ten times the size."""

import struct
from array import array
from collections import Counter
from pathlib import Path

from harness import ROOT, Bench, BenchError, Measurement, Row, output_of
from recordings import python_million

WORK = "Flat report, 1M samples"
MOST_MEGABYTES = 50
EXIT, SAMPLE, FINISHED_ROUND = 4, 9, 68


def report_of(recording: Path) -> list[str | Path]:
    return ["report", "-i", recording, "--stdio", "-q", "-n", "-t", "\t"]


def samples_by_function(report: Measurement) -> Counter[tuple[str, str]]:
    rows = [[cell.strip() for cell in line.split("\t")] for line in report.text().splitlines()]
    samples: Counter[tuple[str, str]] = Counter()
    for _, count, _, dso, symbol in filter(lambda row: len(row) == 5, rows):
        samples[dso, symbol] += int(count)
    return samples


def agree(ours: Measurement, theirs: Measurement) -> bool:
    """The totals are equal, and so are the rows of 99% of the samples: aliases may differ."""
    mine, other = samples_by_function(ours), samples_by_function(theirs)
    return mine.total() == other.total() > 0 and (mine & other).total() >= 0.99 * mine.total()


def repeat_samples(source: Path, target: Path, copies: int) -> None:
    """Writes `source` with its samples so many times over, each copy after the one before."""
    content = source.read_bytes()
    offset, size = struct.unpack_from("QQ", content, 40)
    words = array("Q", content[offset:offset + size])
    first, again = array("Q"), array("Q")
    time_positions: list[int] = []
    position = 0
    while position < len(words):
        kind, length = words[position] & 0xffffffff, words[position] >> 51
        record = words[position:position + length]
        if kind == SAMPLE:
            time_positions.append(len(again) + 3)  # After the header, the address and the thread.
        if kind in (SAMPLE, FINISHED_ROUND):
            again.extend(record)
        if kind != EXIT:
            first.extend(record)
        position += length
    times = [again[place] for place in time_positions]
    duration = max(times) - min(times) + 1
    new_size = 8 * (len(first) + (copies - 1) * len(again))

    features = bytearray(content[offset + size:])
    for feature in range(int.from_bytes(content[72:104], "little").bit_count()):
        (start,) = struct.unpack_from("Q", features, 16 * feature)
        struct.pack_into("Q", features, 16 * feature, start + new_size - size)
    with target.open("wb") as output:
        output.write(content[:48] + struct.pack("Q", new_size) + content[56:offset])
        first.tofile(output)
        for _ in range(copies - 1):
            for place in time_positions:
                again[place] += duration
            again.tofile(output)
        output.write(features)


def run(bench: Bench) -> None:
    recording = python_million(bench)
    report = report_of(recording)
    ours = bench.race(WORK, report, bench.on_newer_perfs(report), agree, goal=10)
    samples = samples_by_function(ours).total()
    bench.rows.append(Row(f"{WORK}: memory", "MB", ours.peak_megabytes, "the most allowed",
                          MOST_MEGABYTES, goal=1))

    floor = bench.scratch / "floor"
    output_of(["g++-12", "-std=c++20", "-O2", ROOT / "bench" / "floor.cpp", "-o", floor])
    larger = bench.input("python-10m.data", lambda path: repeat_samples(recording, path, 10))
    results = bench.medians({"floor": [floor, recording], "usual": [bench.hotline, *report],
                             "larger": [bench.hotline, *report_of(larger)]})
    bare, usual, tenfold = results.values()
    counted = int(bare.text().split()[0]), samples_by_function(tenfold).total()
    if counted != (samples, 10 * samples):
        raise BenchError("the floor or the larger report counted other samples than the report")
    bench.rows += [
        Row(WORK, "s", usual.seconds, "reading and counting", bare.seconds, goal=1 / 3),
        Row("Flat report, 10M samples", "s", tenfold.seconds, "ten times hotline at 1M",
            10 * usual.seconds, goal=1),
        Row("Flat report, 10M samples: memory", "MB", tenfold.peak_megabytes, "hotline at 1M",
            usual.peak_megabytes, goal=0.9)]
