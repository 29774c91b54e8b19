"""Makes a long recording out of a short one."""

import struct
from array import array
from pathlib import Path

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
