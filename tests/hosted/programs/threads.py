import multiprocessing
import os
import signal
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np

warnings.simplefilter("ignore", DeprecationWarning)


def spin(n):
    total = 0
    for i in range(n):
        total += i % 3
    return total


print([spin(200_000) for _ in range(5)], threading.active_count())

is_done = False


def finish():
    global is_done
    time.sleep(0.1)
    is_done = True


thread = threading.Thread(target=finish)
thread.start()
while not is_done:
    pass
thread.join()
print("seen")


def bump(a, at, n):
    for _ in range(n):
        a[at] += 1
    return spin(n)


shared = np.zeros(4, int)
bump(shared, 0, 200_000)
with ThreadPoolExecutor(4) as pool:
    print(list(pool.map(bump, [shared] * 4, range(4), [100_000] * 4)), shared)

with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(spin, [300_000, 400_000, 500_000]))

if (child := os.fork()) == 0:
    os._exit(spin(1_000_000) % 100)
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def ring(number, frame):
    raise TimeoutError("rang")


def forever():
    x = 0
    while True:
        x = (x + 1) % 5


signal.signal(signal.SIGALRM, ring)
signal.setitimer(signal.ITIMER_REAL, 0.2)
try:
    forever()
except TimeoutError as error:
    print(error)
