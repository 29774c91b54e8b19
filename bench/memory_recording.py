"""Makes up a hardware memory recording of a real binary, for machines that cannot take one."""

import random
import re
import struct
from collections.abc import Iterable
from pathlib import Path

from harness import output_of

PID = 1000
THREADS = 8
HEAP = 0x7F00_0000_0000
HEAP_SIZE = 1 << 30
CONTENDED_LINES = 200
OTHER_LINES = 20_000

# IP, TID, TIME, ADDR, CPU, PERIOD, WEIGHT and DATA_SRC.
SAMPLE_TYPE = 0x1 | 0x2 | 0x4 | 0x8 | 0x80 | 0x100 | 0x4000 | 0x8000
SAMPLE = struct.Struct("<IHHQIIQQIIQQQ")
USER = 2


def data_source(operation: int, level: int, snoop: int) -> int:
    hit = 0x2
    return operation | (level | hit) << 5 | snoop << 19


L1_LOAD = data_source(0x2, 0x8, 0x2)
L1_STORE = data_source(0x4, 0x8, 0x1)
LOCAL_HITM = data_source(0x2, 0x40, 0x10)
REMOTE_HITM = data_source(0x2, 0x400, 0x10)


def padded(text: str) -> bytes:
    return text.encode().ljust(len(text) // 8 * 8 + 8, b"\0")


def record(kind: int, body: bytes, misc: int = USER) -> bytes:
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def side_band(kind: int, body: bytes, misc: int = USER) -> bytes:
    return record(kind, body + struct.pack("<IIQQ", PID, PID, 1, 0), misc)


def mapping(start: int, size: int, offset: int, path: str, executable: bool) -> bytes:
    body = struct.pack("<IIQQQ24xII", PID, PID, start, size, offset, 5 if executable else 3, 2)
    return side_band(10, body + padded(path), USER if executable else USER | 1 << 13)


def process_records(binary: Path) -> bytes:
    """`binary` is not position independent, so it is mapped at its own addresses."""
    code = re.search(r"LOAD +(\S+) (\S+) \S+ (\S+) \S+ R E", output_of(["readelf", "-lW", binary]))
    assert code
    offset, start, size = (int(number, 16) for number in code.groups())
    records = side_band(3, struct.pack("<II", PID, PID) + padded(binary.name))
    records += mapping(start, size, offset, str(binary), True)
    records += mapping(HEAP, HEAP_SIZE, 0, "//anon", False)
    for thread in range(1, THREADS):
        records += side_band(7, struct.pack("<IIIIQ", PID, PID, PID + thread, PID, 1))
    return records


def sample_records(binary: Path, count: int) -> bytes:
    listing = output_of(["objdump", "-d", "--no-show-raw-insn", "-j", ".text", binary])
    loads = [int(at, 16) for at in re.findall(r"(\w+):\tmov +0x\w+\(%r[abcd]x\),", listing)]
    stores = [int(at, 16) for at in re.findall(r"(\w+):\tmov +%\w+,0x\w+\(%r[abcd]x\)", listing)]
    chance = random.Random(1)
    sites = list(zip(chance.sample(loads, 250), chance.sample(stores, 250)))
    records = bytearray()
    for index in range(count):
        thread = chance.randrange(THREADS)
        contended = index % 2 == 0
        line = chance.randrange(CONTENDED_LINES if contended else OTHER_LINES)
        line += 0 if contended else CONTENDED_LINES
        snooped = [LOCAL_HITM, REMOTE_HITM] if contended else []
        source = chance.choice([L1_LOAD, L1_STORE, *snooped])
        ip = sites[line % len(sites)][source == L1_STORE]
        records += SAMPLE.pack(9, USER, SAMPLE.size, ip, PID, PID + thread, 1000 + index * 1000,
                               HEAP + line * 64 + thread * 8, thread, 0, 1000,
                               chance.randrange(30, 400), source)
        if index % 10_000 == 0:
            records += record(68, b"", 0)  # The end of a round.
    return bytes(records)


def features() -> dict[int, bytes]:
    def text(value: str) -> bytes:
        return struct.pack("<I", len(padded(value))) + padded(value)

    nodes = b"".join(struct.pack("<IQQ", node, 1 << 20, 1 << 19) + text(cpus)
                     for node, cpus in enumerate(["0-3", "4-7"]))
    return {6: text("x86_64"), 7: struct.pack("<II", THREADS, THREADS),
            14: struct.pack("<I", 2) + nodes}


def write_recording(path: Path, event: tuple[int, int, int], sample_type: int,
                    chunks: Iterable[bytes]) -> None:
    """`event` is a type, a config and a period."""
    header_size, attr_size = 104, 128
    sample_id_all = 1 << 18
    attr = struct.pack("<IIQQQQQ", event[0], attr_size, *event[1:], sample_type, 0, sample_id_all)
    attr = attr.ljust(attr_size + 16, b"\0")  # With an empty list of ids.
    sections = features()
    with path.open("wb") as file:
        file.write(bytes(header_size) + attr)
        size = sum(map(file.write, chunks))
        position = file.tell() + 16 * len(sections)
        for content in sections.values():
            file.write(struct.pack("<QQ", position, len(content)))
            position += len(content)
        file.writelines(sections.values())
        file.seek(0)
        file.write(struct.pack("<8s8Q", b"PERFILE2", header_size, len(attr), header_size, len(attr),
                               header_size + len(attr), size, 0, 0))
        file.write(sum(1 << bit for bit in sections).to_bytes(32, "little"))


def write_memory_recording(path: Path, binary: Path, samples: int) -> None:
    write_recording(path, (4, 0x1CD, 1000), SAMPLE_TYPE,
                    [process_records(binary), sample_records(binary, samples)])
