"""Keeps libceph-common busy for a second: ceph_work.py LIBRARY."""

import ctypes
import sys
import time

HASHES = ["_Z22ceph_str_hash_rjenkinsPKcj", "_Z19ceph_str_hash_linuxPKcj"]


def main() -> None:
    library = ctypes.CDLL(sys.argv[1])
    text = bytes(1 << 20)
    while time.process_time() < 1:
        for name in HASHES:
            library[name](text, len(text))


if __name__ == "__main__":
    main()
