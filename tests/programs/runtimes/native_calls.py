"""Calls into native code from known lines. The first argument says which."""
import sys
import time


def compress(seconds):
    import random
    import zlib
    data = bytes(random.Random(1).choices(b"abcdefgh", k=400_000))
    packed = zlib.compress(data * 10)
    while time.process_time() < seconds:
        zlib.compress(data)  # compress
        zlib.decompress(packed)  # decompress


def trigonometry(seconds, size):
    import numpy
    values = numpy.linspace(0, 1000, size)
    while time.process_time() < seconds:
        numpy.sin(values)  # sin
        numpy.cos(values)  # cos


def brief_checksums(seconds):
    import zlib
    data = bytes(100_000)
    while time.process_time() < seconds:
        zlib.crc32(data)  # crc32
        zlib.adler32(data)  # adler32


{
    "compress": lambda: compress(1.5),
    "checksums": lambda: brief_checksums(1.5),
    "long-numpy": lambda: trigonometry(2, 2_000_000),
    "brief-numpy": lambda: trigonometry(2, 10_000),
}[sys.argv[1]]()
