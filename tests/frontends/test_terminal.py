"""The REPL on a pseudo-terminal."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import pexpect
import pytest

from cells import COLOR, DOT, ENDLESS, TIMEOUT

UP, BACKSPACE, CTRL_C, CTRL_D = "\x1b[A", "\x7f", "\x03", "\x04"
# The line editor switches bracketed paste on when it starts to read a line, and off when it has one.
READING, DONE_READING = "\x1b[?2004h", "\x1b[?2004l"
ESCAPE = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]")


class Terminal:
    def __init__(self, jitpad: Path, environment: dict[str, str], columns: int) -> None:
        self.process = pexpect.spawn(
            str(jitpad), env=environment, encoding="utf-8", timeout=TIMEOUT, dimensions=(50, columns)
        )
        self.process.delaybeforesend = None
        self.banner = self.wait_for_prompt()

    def wait_for_prompt(self) -> str:
        """Waits for the next prompt, and returns the output before it as plain text."""
        self.process.expect_exact(READING)
        self.shown = self.process.before
        self.process.expect(ESCAPE.pattern + r"(\w+> |\.+ )")
        self.prompt = self.process.match[1]
        return ESCAPE.sub("", self.shown).replace("\r", "").strip("\n")

    def press(self, keys: str) -> None:
        """Types keys, the last of which ends the line."""
        self.process.send(keys)
        self.process.expect_exact(DONE_READING)

    def enter(self, *lines: str) -> str:
        """Types the lines, and returns the output of the last one."""
        for line in lines:
            self.press(line + "\r")
            answer = self.wait_for_prompt()
        return answer

    def wait_for_exit(self) -> int:
        self.process.expect(pexpect.EOF)
        return self.process.wait()


Start = Callable[..., Terminal]


@pytest.fixture
def start(jitpad: Path, tmp_path: Path) -> Iterator[Start]:
    terminals: list[Terminal] = []

    def start(columns: int = 120, **variables: str) -> Terminal:
        environment = os.environ | {"TERM": "xterm", "NO_COLOR": "", "XDG_STATE_HOME": str(tmp_path)} | variables
        terminals.append(Terminal(jitpad, environment, columns))
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.process.close(force=True)


@pytest.fixture
def terminal(start: Start) -> Terminal:
    return start()


def paste(text: str) -> str:
    return f"\x1b[200~{text}\x1b[201~"


def test_one_function_on_both_targets(terminal: Terminal) -> None:
    assert terminal.banner.startswith("jitpad ")
    assert terminal.prompt == "cpu> "
    terminal.enter(":device emulator", "import numpy as np", *DOT.splitlines(), "", "v = np.ones(1000)")
    assert terminal.enter("dot(v, v)") == "np.float64(1000.0)"
    assert re.search(r"pass +stage +changed +before +after +time +share", terminal.enter(":passes"))

    dumps = terminal.enter(":print-after all", "dot(v, v)")
    assert dumps.count("IR after") > 5
    assert dumps.endswith("\nnp.float64(1000.0)")

    assert "emulator" in terminal.enter(":target cuda")
    assert terminal.prompt == "cuda> "
    assert terminal.enter("dot(v, v)").endswith("\nnp.float64(1000.0)")
    assert ".entry" in terminal.enter(":ir dot ptx")
    terminal.press(":quit\r")
    assert terminal.wait_for_exit() == 0


def test_blocks_indent_themselves(terminal: Terminal) -> None:
    terminal.enter("def f(n):  # a comment")
    assert terminal.prompt == ".... "
    terminal.enter("if n > 0:", "return 1", "for i in range(3):", "n -= i", BACKSPACE + "return n", "")
    assert terminal.prompt == "cpu> "
    assert terminal.enter("f(1), f(-1)") == "(1, -4)"


def test_a_paste_is_one_cell(terminal: Terminal) -> None:
    assert terminal.enter(paste("def f():\n    x = 2\n\n    return x\nf() + 1")) == "3"


def test_lines_typed_ahead_are_kept(terminal: Terminal) -> None:
    terminal.press("x = 20\rx + 3\r")
    terminal.wait_for_prompt()
    terminal.process.expect_exact(DONE_READING)
    assert terminal.wait_for_prompt() == "23"


def test_tab_completes_names_and_commands(terminal: Terminal) -> None:
    terminal.enter("velocity = 7")
    assert terminal.enter("veloc\t") == "7"
    assert terminal.enter(":backe\t llv\t") == "backend llvm"
    assert terminal.enter("word = 'a'", "word.upp\t()") == "'A'"
    assert terminal.enter(":pipeline remove strip\t").startswith("pipeline of cpu")
    assert terminal.enter(":device emulator", ":target cud\t").startswith("target cuda")


def test_history_keeps_whole_cells_between_runs(start: Start) -> None:
    first = start()
    assert first.enter("for i in range(2):", "print(i)", "") == "0\n1"
    first.press(CTRL_D)
    assert first.wait_for_exit() == 0
    assert start().enter(UP, "") == "0\n1"


def test_ctrl_c_drops_the_cell_being_typed(terminal: Terminal) -> None:
    terminal.enter("x = 1", "if True:", "x = 2")
    terminal.press("x = 3" + CTRL_C)
    terminal.wait_for_prompt()
    assert terminal.enter("x") == "1"


def test_ctrl_c_stops_a_running_cell(terminal: Terminal) -> None:
    terminal.enter("x = 1", paste(ENDLESS))
    terminal.press("\r")
    terminal.process.expect_exact("42")
    terminal.process.send(CTRL_C)
    assert terminal.wait_for_prompt().endswith("KeyboardInterrupt")
    assert terminal.enter("x") == "1"


@pytest.mark.parametrize(("no_color", "is_colored"), [("", True), ("1", False)])
def test_errors_are_colored_unless_told_otherwise(start: Start, no_color: str, is_colored: bool) -> None:
    terminal = start(NO_COLOR=no_color)
    assert "NameError" in terminal.enter("nothing")
    assert bool(COLOR.search(terminal.shown)) == is_colored


def test_tables_fit_the_window(start: Start) -> None:
    assert max(map(len, start(columns=60).enter(":help").splitlines())) <= 60


@pytest.mark.parametrize(("no_color", "shown"), [("", "\x1b[35mnot\x1b[0m \x1b[36m1\x1b[0m"), ("1", "not 1")])
def test_code_is_highlighted_as_it_is_typed(start: Start, no_color: str, shown: str) -> None:
    terminal = start(NO_COLOR=no_color)
    terminal.press(paste("not 1") + "\r")
    assert shown in terminal.process.before


def test_diffs_are_colored_and_have_their_source(terminal: Terminal) -> None:
    shown = terminal.enter("def f(x):", "return x + 1", "", ":print-after ssa --diff", "f(1)")
    assert re.search(r"; 2: return x \+ 1$", shown, re.MULTILINE)
    assert re.search(r"\x1b\[31m- +set_local", terminal.shown)


def test_the_views_of_llvm_and_of_machine_code_fit_80_columns(start: Start) -> None:
    terminal = start(columns=80)
    terminal.enter("import numpy as np", *DOT.splitlines(), "", "v = np.ones(9)", "dot(v, v)")
    for command in [":passes dot --llvm", ":pipeline --llvm", ":loops dot"]:
        assert max(map(len, terminal.enter(command).splitlines())) <= 80, command
    for stage in ["asm", "ptx"]:
        shown = terminal.enter(f":ir dot {stage}")
        assert re.search(r"\S +; 4: s \+= a\[i\] \* b\[i\]$", shown, re.MULTILINE), shown
        assert all(len(line) <= 80 for line in shown.splitlines() if " ; " in line)


def test_input_reads_a_line_and_can_be_interrupted(terminal: Terminal) -> None:
    for keys, answer in [("Ada\r", "'Ada'"), (CTRL_C, "KeyboardInterrupt"), (CTRL_D, "EOF when reading a line")]:
        terminal.press("input('name' + '? ')\r")
        terminal.process.expect_exact("name? ")
        terminal.press(keys)
        assert terminal.wait_for_prompt().endswith(answer)


def test_a_bar_is_erased_and_drawn_again_below_what_is_printed(terminal: Terminal) -> None:
    shown = terminal.enter("from tqdm import trange", "for i in trange(2):", "print('row', i)", "")
    assert re.search(r"0/2[^\n]*\n\r\x1b\[1A\x1b\[Jrow 0", terminal.shown)
    assert re.match(r"100%\|█+\| 2/2 ", shown.splitlines()[-1])


def test_a_figure_is_built_line_by_line_and_written_to_a_file(start: Start, tmp_path: Path) -> None:
    terminal = start(TMPDIR=str(tmp_path))
    assert terminal.enter("import matplotlib.pyplot as plt", "plt.plot([1, 2])") == ""
    shown = terminal.enter("plt.title('Two points')", "plt.show()")
    [file] = tmp_path.glob("*.png")
    assert shown == f"figure written to {file}"
    assert file.read_bytes().startswith(b"\x89PNG")


def test_it_works_where_no_history_can_be_kept(start: Start, tmp_path: Path) -> None:
    # Put a file in the folder's place. Unlike permissions, that stops root too.
    (tmp_path / "home").write_text("not a folder")
    terminal = start(XDG_STATE_HOME=str(tmp_path / "home" / "state"))
    assert "history is not kept" in terminal.banner
    assert terminal.enter("6 * 7") == "42"
