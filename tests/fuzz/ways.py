"""The ways in which jitpad can run a program. Each is one process, which reads many programs from a pipe."""

import os
import re
import select
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from program import KINDS, OVERFLOW, PREAMBLE, START, Program, calls, definitions

END = "\x1e\n"
# Seconds of the processor, far more than any batch needs. Unlike the clock, they do not depend on the machine's load.
PATIENCE = 40
OVERFLOW_REPORT = re.compile(r"(?ms)^<cell \d+>:.*^UnsupportedError: [^\n]* fit in (a )?64.*")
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
# These need the Python package's command. Each call crosses the border, as a transaction unless it is decorated.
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
            # Of the words in the table, those that name an optional pass are accepted.
            words = dict.fromkeys(re.findall(r"[a-z][a-z-]+", self.ask(":pipeline\n\n")))
            self.ask("".join(f":pipeline remove {word}\n\n" for word in words))
            assert "fuse" not in self.ask(":pipeline\n\n").split(), "the optional passes are still there"
        preamble = PREAMBLE
        if self.way.is_hosted:
            # What has no source stays in CPython, and so does its caller, which calls the functions under test.
            compiled, start, rest = PREAMBLE.partition("def finish")
            preamble = f"{compiled}exec({start + rest!r})\n\n"
        answer = self.ask("\n\n".join([*self.way.commands, self.setup, preamble]))
        assert "Error" not in answer and self.process, answer

    def transactions(self) -> dict[str, int]:
        """How many there have been in the process that is running, if it is hosted."""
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
            is_ready = select.select([self.process.stdout], [], [], PATIENCE / 4)[0]
            if not is_ready and before < processor_seconds(self.process.pid) < began + PATIENCE:
                continue
            if not (more := os.read(self.process.stdout.fileno(), 1 << 16) if is_ready else b""):
                return answer.decode(errors="replace") + self.stop()
            answer += more
        return answer.decode(errors="replace").removesuffix(END)

    def answers(self, programs: Sequence[Program]) -> list[str]:
        # What a device cannot do is refused before anything has run, which would not say whose fault it is.
        if self.way.target and len(programs) > 1:
            return [answer for program in programs for answer in self.answers([program])]
        printed, is_defined = list[str](), False
        # An error that nothing catches ends the statement, so another makes the calls that are left.
        while len(printed) < sum(len(it.calls) for it in programs):
            if not self.process:
                self.start()
            source = "" if is_defined else definitions(programs, self.way.target)
            before, *started = self.ask(source + calls(programs, len(printed))).split(START)
            printed += [before + START + OVERFLOW_REPORT.sub(OVERFLOW + "\n", it) for it in started] or [before]
            is_defined = self.process is not None
        texts = iter(printed)
        return ["".join(next(texts) for _ in it.calls) for it in programs]
