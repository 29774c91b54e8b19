"""Tiny calls along two fixed paths, beside a plain loop. Prints the CPU time of each part."""
import sys
import time


def a3(x):
    return x + 1


def a2(x):
    return a3(x) + a3(x)


def a1(x):
    return a2(x) + 1


def b3(x):
    return x - 1


def b2(x):
    return b3(x) + b3(x)


def b1(x):
    return b2(x) - 1


def tiny(rounds):
    for i in range(rounds):
        a1(i)
        b1(i)
        a1(i)


def plain(rounds):
    total = 0
    for i in range(rounds):
        total += i * i


def main(seconds):
    spent = {tiny: 0.0, plain: 0.0}
    while sum(spent.values()) < seconds:
        for part, rounds in (tiny, 3000), (plain, 20000):
            start = time.thread_time()
            part(rounds)
            spent[part] += time.thread_time() - start
    print(spent[tiny], spent[plain])


main(float(sys.argv[1]))
