"""Each kind of report at ten times its usual input, with no more distinct stacks."""

import struct
from array import array
from pathlib import Path

from harness import Bench, BenchError, Command, Row
from recordings import (compiler_recording, memory_million, python_dwarf, python_million,
                        python_short, sample_count)

EXIT, SAMPLE, FINISHED_ROUND = 4, 9, 68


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


def compare(bench: Bench, work: str, recording: Path, arguments: Command) -> None:
    larger = bench.scratch / "tenfold.data"
    repeat_samples(recording, larger, 10)
    if sample_count(bench, larger) != 10 * sample_count(bench, recording):
        raise BenchError(f"{work}: the larger input does not have ten times the samples")
    usual, tenfold = bench.medians({name: [bench.hotline, *arguments, "-i", path] for name, path
                                    in (("usual", recording), ("tenfold", larger))}).values()
    if tenfold.output.stat().st_size < 0.9 * usual.output.stat().st_size:
        raise BenchError(f"{work}: the larger input gave less output")
    larger.unlink()
    bench.rows += [
        Row(f"{work}, tenfold", "s", tenfold.seconds, "ten times the usual", 10 * usual.seconds, 1),
        Row(f"{work}, tenfold: memory", "MB", tenfold.peak_megabytes, "the usual",
            usual.peak_megabytes)]


def run(bench: Bench) -> None:
    report = ["report", "--stdio"]
    compare(bench, "Flat report", python_million(bench), report)
    compare(bench, "Frame-pointer report", compiler_recording(bench), [*report, "--inline"])
    compare(bench, "DWARF report", python_dwarf(bench), report)
    compare(bench, "Sort by source line", python_short(bench), [*report, "-s", "srcline"])
    compare(bench, "Annotate", python_short(bench),
            ["annotate", "--stdio2", "_PyEval_EvalFrameDefault"])
    compare(bench, "c2c report", memory_million(bench), ["c2c", *report])
    compare(bench, "`script`", python_million(bench), ["script"])
