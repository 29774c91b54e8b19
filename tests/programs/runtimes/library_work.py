"""Runs code of the standard library that is full of generators, coroutines and callbacks.

With the argument `calls`, prints each call that it makes, as CALLER:LINE;CALLEE.
"""
import ast
import asyncio
import difflib
import fractions
import io
import sys
import textwrap
import time
import tokenize

with open(textwrap.__file__) as module:
    SOURCE = module.read()


async def produce(queue):
    for number in range(500):
        await queue.put(fractions.Fraction(number, 7))
    await queue.put(None)


async def consume(queue):
    numbers = []
    while (number := await queue.get()) is not None:
        numbers.append(number)
    return sorted(numbers, reverse=True), sum(numbers)


async def exchange():
    queue = asyncio.Queue(2)
    await asyncio.gather(produce(queue), consume(queue))


def work():
    tokens = [token.string for token in tokenize.generate_tokens(io.StringIO(SOURCE).readline)]
    tree = ast.parse(SOURCE)
    for _ in range(3):
        sum(1 for _ in ast.walk(tree))
    list(difflib.unified_diff(tokens[:600], ast.unparse(tree).split()[:600]))
    asyncio.run(exchange())


def print_calls():
    calls = set()

    def note(frame, event, _):
        if event == "call":
            caller = frame.f_back
            calls.add(f"{caller.f_code.co_qualname}:{caller.f_lineno};{frame.f_code.co_qualname}")

    sys.setprofile(note)
    for _ in range(3):
        work()
    sys.setprofile(None)
    print("\n".join(calls))


if sys.argv[1] == "calls":
    print_calls()
else:
    while time.process_time() < float(sys.argv[1]):
        work()
