"""Shares a fixed amount of work among threads, and writes how long it took to a file."""

import difflib
import sys
import threading
import time
from pathlib import Path

ROUNDS = 800
WORDS = Path(difflib.__file__).read_text().split()


def work(rounds: int) -> None:
    for _ in range(rounds):
        list(difflib.unified_diff(WORDS[:3000], WORDS[2000:5000]))


count = int(sys.argv[1])
threads = [threading.Thread(target=work, args=[ROUNDS // count]) for _ in range(count)]
time.sleep(0.2)
start = time.perf_counter()
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
Path(sys.argv[2]).write_text(str(time.perf_counter() - start))
