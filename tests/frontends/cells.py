"""Cells and constants shared by the front-end tests."""

import re

COLOR = re.compile(r"\x1b\[[0-9;]*m")

# The seconds to wait before treating a test as hung. No test measures time.
TIMEOUT = 120

DOT = """\
def dot(a, b):
    s = 0.0
    for i in range(len(a)):
        s += a[i] * b[i]
    return s"""

# An endless loop that prints first, so that a test knows when to interrupt it.
ENDLESS = """\
if True:
    print(6 * 7)
    while True:
        pass"""
