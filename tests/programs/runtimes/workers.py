"""Work in threads and children, and waits. The first argument says which."""
import multiprocessing
import os
import subprocess
import sys
import threading
import time


def spin(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        for _ in range(2000):
            pass


def light():
    spin(0.02)


def heavy():
    spin(0.06)


def threads():
    workers = [threading.Thread(target=(light, heavy)[number % 2]) for number in range(50)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()


def forked():
    spin(0.7)


def launched():
    spin(0.7)


def children():
    child = multiprocessing.get_context("fork").Process(target=forked)
    child.start()
    child.join()
    subprocess.run([sys.executable, __file__, "launched"], check=True)


def naps():
    for _ in range(3):
        time.sleep(0.1)  # short
        time.sleep(0.3)  # long
    start = time.monotonic()
    for _ in range(300):
        time.sleep(0.002)  # brief
    print(time.monotonic() - start)


def serve():
    """Waits for most of its time, in one line, and spends its CPU time in another."""
    for _ in range(2400):
        time.sleep(0.001)
        spin(0.0003)


def collect():
    import gc
    kept = [[] for _ in range(200_000)]
    while time.process_time() < 1 and kept:
        gc.collect()
    spin(0.2)


def descend(depth):
    return descend(depth - 1) if depth else spin(1)


def deep():
    sys.setrecursionlimit(4000)
    descend(3000)


def forever():
    print(os.getpid(), flush=True)
    spin(30)


def grüße_世界():
    spin(0.7)


globals()[sys.argv[1]]()
