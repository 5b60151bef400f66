"""The configurations ("ways") that run a program. Each is one jitpad process, which reads programs from a pipe."""

import os
import re
import select
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from program import KINDS, PREAMBLE, START, Program, calls, definitions

END = "\x1e\n"
# The limit in CPU seconds, far more than any batch needs. Unlike wall time, it does not depend on the machine's load.
CPU_TIMEOUT = 40
HUNG = "the process ended with status -9"


@dataclass(frozen=True)
class Way:
    commands: tuple[str, ...]
    target: str | None = None
    is_occasional: bool = False
    has_optional_passes: bool = True
    is_hosted: bool = False

    def suits(self, kind: str) -> bool:
        return self.target is None or KINDS[kind].fits_a_device


WAYS = {
    "cranelift": Way((":backend cranelift",)),
    "llvm": Way((":backend llvm",)),
    "unoptimised": Way((":backend cranelift",), is_occasional=True, has_optional_passes=False),
    "tiered": Way((":backend eager",), is_occasional=True),
    "emulator": Way((":backend cranelift", ":device emulator"), "cuda", is_occasional=True),
}
_HOSTED = (
    ":backend eager",
    "import numpy, warnings; _ = numpy.seterr(all='ignore'); warnings.simplefilter('ignore')",
    "from jitpad._auto import profiles, sites",
)
# These ways need the Python package's command. CPython makes each call, which is a transaction unless the function is
# decorated.
HOSTED_WAYS = {
    "hosted": Way(_HOSTED, is_hosted=True),
    "bailing": Way((*_HOSTED, "sites.mode.bail_at = 2"), is_occasional=True, is_hosted=True),
}


def processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


class Runner:
    def __init__(self, binary: Path, way: Way, setup: str) -> None:
        self.binary, self.way, self.setup = binary, way, setup
        self.process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        self.process = subprocess.Popen(
            [self.binary], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, bufsize=0
        )
        if not self.way.has_optional_passes:
            # Try to remove every word of the `:pipeline` table. Only the names of optional passes succeed.
            words = dict.fromkeys(re.findall(r"[a-z][a-z-]+", self.ask(":pipeline\n\n")))
            self.ask("".join(f":pipeline remove {word}\n\n" for word in words))
            assert "fuse" not in self.ask(":pipeline\n\n").split(), "the optional passes are still there"
        preamble = PREAMBLE
        if self.way.is_hosted:
            # Define the harness with `exec`. Without source it stays in CPython, as does its caller, so each function
            # under test is called from CPython.
            compiled, start, rest = PREAMBLE.partition("def finish")
            preamble = f"{compiled}exec({start + rest!r})\n\n"
        answer = self.ask("\n\n".join([*self.way.commands, self.setup, preamble]))
        assert "Error" not in answer and self.process, answer

    def transactions(self) -> dict[str, int]:
        """The numbers of commits and bailouts in the running process. Empty unless it is hosted."""
        if not (self.way.is_hosted and self.process):
            return {}
        count = "print(sum(it.calls.{} for it in set(profiles.profiles.entries.values())))\n\n".format
        return {name: int(self.ask(count(name))) for name in ("commits", "bailouts")}

    def stop(self) -> str:
        process, self.process = self.process, None
        if not process:
            return ""
        process.kill()
        process.communicate()
        return f"the process ended with status {process.returncode}"

    def ask(self, source: str) -> str:
        assert self.process and self.process.stdin and self.process.stdout
        self.process.stdin.write(f"{source}print({END!r}, end='')\n\n".encode())
        answer, began = b"", processor_seconds(self.process.pid)
        while not answer.endswith(END.encode()):
            before = processor_seconds(self.process.pid)
            is_ready = select.select([self.process.stdout], [], [], CPU_TIMEOUT / 4)[0]
            if not is_ready and before < processor_seconds(self.process.pid) < began + CPU_TIMEOUT:
                continue
            if not (more := os.read(self.process.stdout.fileno(), 1 << 16) if is_ready else b""):
                return answer.decode(errors="replace") + self.stop()
            answer += more
        return answer.decode(errors="replace").removesuffix(END)

    def answers(self, programs: Sequence[Program]) -> list[str]:
        # A device refuses unsupported code before anything runs, so in a batch the refusal would not identify its
        # program.
        if self.way.target and len(programs) > 1:
            return [answer for program in programs for answer in self.answers([program])]
        printed, is_defined = list[str](), False
        # An uncaught error ends the statement, so send another for the remaining calls.
        while len(printed) < sum(len(it.calls) for it in programs):
            if not self.process:
                self.start()
            source = "" if is_defined else definitions(programs, self.way.target)
            before, *started = self.ask(source + calls(programs, len(printed))).split(START)
            printed += [before + START + it for it in started] or [before]
            is_defined = self.process is not None
        texts = iter(printed)
        return ["".join(next(texts) for _ in it.calls) for it in programs]
