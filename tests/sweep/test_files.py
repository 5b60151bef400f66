"""Checks that jitpad reads realistic, untidy text files as NumPy does."""

import gzip

import pytest

from compare import are_same
from runners import Refused, define, in_jitpad, outcome

TEXTS = [
    "1,2\n3,4\n",
    "1,2\r\n3,4",
    "1,2\r3,4\r",
    "1,2\n,\n3,4\n",
    "1,\n3,4\n",
    "1,N/A\n3,4\n",
    "# title\n\n 1 , 2 # note\n3,4\n\n",
    '"1","2"\n"3\n",4\n',
    "1,2,\n3,4,\n",
    "1,2\n3\n",
    "nan,-inf\n1e400,1_0\n",
    "x,y\n1,2\n3,4\n",
]
CALLS = [
    "loadtxt(path, delimiter=',', ndmin=2)",
    "loadtxt(path, delimiter=',', quotechar='\"', ndmin=2)",
    "loadtxt(path, delimiter=',', skiprows=1, usecols=0, ndmin=1)",
    "genfromtxt(path, delimiter=',', ndmin=2)",
    "genfromtxt(path, delimiter=',', skip_header=1, filling_values=-1, ndmin=2)",
]


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("name", ["table.csv", "table.csv.gz"])
def test_a_table_reads_as_in_numpy(tmp_path, call, name):
    function, path = define(f"import numpy as np\ndef f(path):\n    return np.{call}\n"), tmp_path / name
    for text in TEXTS:
        path.write_bytes(gzip.compress(text.encode()) if name.endswith("gz") else text.encode())
        got, expected = (outcome(it, lambda: [str(path)]) for it in (in_jitpad("native", function), function))
        assert not isinstance(got, Refused) and are_same(got, expected, "e"), (text, got, expected)
