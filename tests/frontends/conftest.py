"""Fixtures that start the real binary, which the JITPAD environment variable names."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from kernel import Kernel


@pytest.fixture(scope="session")
def jitpad() -> Path:
    if "JITPAD" not in os.environ:
        pytest.exit("Set JITPAD to the jitpad binary, or run scripts/test.", returncode=2)
    return Path(os.environ["JITPAD"]).absolute()


@pytest.fixture(scope="session")
def kernelspec(jitpad: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """Installs the kernel in a temporary folder that Jupyter searches before the user's own."""
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run([jitpad, "kernel", "install", "--prefix", prefix], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_PATH", str(prefix / "share" / "jupyter"))
        yield


@pytest.fixture
def kernel(kernelspec: None) -> Iterator[Kernel]:
    kernel = Kernel()
    yield kernel
    kernel.close()
