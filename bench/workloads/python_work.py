"""Keeps the interpreter busy in many of its parts. Usage: python_work.py CPU_SECONDS"""

import json
import re
import sys
import time


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def shuffle_records(count: int) -> int:
    records = [{"id": i, "name": f"user{i * 7919 % 1000}", "score": i / 7} for i in range(count)]
    text = json.dumps(sorted(records, key=lambda record: str(record["name"])))
    tally: dict[str, int] = {}
    for word in re.findall(r"[a-z]+\d*", text):
        tally[word.upper()] = tally.get(word.upper(), 0) + 1
    return len(json.loads(text)) + len(set(tally))


def main() -> None:
    while time.process_time() < float(sys.argv[1]):
        fibonacci(20)
        shuffle_records(2000)
        sum(pow(base, 65537, 2**127 - 1) for base in range(300))


if __name__ == "__main__":
    main()
