"""`script` of a million samples, into a file."""

from harness import Bench, Measurement
from recordings import python_million


def agree(ours: Measurement, theirs: Measurement) -> bool:
    """Each sample has the same thread, time, period, event and address, and 99% the same name.

    Columns are wider in newer perfs, and a function's aliases may differ.
    """
    mine, other = ours.text().splitlines(), theirs.text().splitlines()
    if not mine or len(mine) != len(other):
        return False
    equal = 0
    for our_words, their_words in zip(map(str.split, mine), map(str.split, other)):
        if our_words[:6] != their_words[:6]:
            return False
        equal += our_words == their_words
    return equal >= 0.99 * len(mine)


def run(bench: Bench) -> None:
    script = ["script", "-i", str(python_million(bench))]
    bench.race("`script`, 1M samples", script, bench.on_newer_perfs(script), agree, goal=10)
