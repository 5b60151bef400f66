"""The kernel, as a Jupyter client sees it."""

import base64
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import pytest
import zmq
from jupyter_client.manager import KernelManager
from jupyter_client.session import Session

from cells import COLOR, DOT, ENDLESS, TIMEOUT
from kernel import Kernel


@contextmanager
def connect(kernel: Kernel, kind: int, port: int) -> Iterator[zmq.Socket]:
    with zmq.Context() as context, context.socket(kind) as socket:
        socket.linger, socket.rcvtimeo = 0, TIMEOUT * 1000
        socket.connect(f"tcp://{kernel.manager.ip}:{port}")
        yield socket


def start_endless_cell(kernel: Kernel) -> str:
    request = kernel.client.execute(ENDLESS)
    kernel.wait_for(request, "name", "stdout")
    return request


def test_one_function_on_both_targets(kernel: Kernel) -> None:
    assert kernel.run(f":device emulator\nimport numpy as np\n{DOT}\n\nv = np.ones(1000)").reply["status"] == "ok"
    assert kernel.run("dot(v, v)").value() == "np.float64(1000.0)"

    passes = kernel.run(":passes")
    assert "dot(float64[::1], float64[::1])" in passes.displayed("text/plain")
    assert "clif" in passes.displayed("text/plain")
    assert "changed nothing" in passes.displayed("text/html")

    dumps = kernel.run(":print-after all\ndot(v, v)")
    assert dumps.value() == "np.float64(1000.0)"
    assert dumps.displayed("text/plain").count("IR after") == dumps.displayed("text/html").count("IR after") > 5

    assert "emulator" in kernel.run(":target cuda").displayed("text/plain")
    assert kernel.run("dot(v, v)").value() == "np.float64(1000.0)"
    assert ".entry" in kernel.run(":ir dot ptx").displayed("text/plain")
    assert "<svg" in kernel.run(":cfg dot").displayed("text/html")


@pytest.mark.parametrize("channel", ["shell", "control"])
def test_kernel_info(kernel: Kernel, channel: str) -> None:
    reply = kernel.answer(kernel.send("kernel_info_request", {}, channel), channel).reply
    assert (reply["status"], reply["implementation"], reply["language_info"]["name"]) == ("ok", "jitpad", "python")


def test_outputs_keep_their_order(kernel: Kernel) -> None:
    answer = kernel.run("print('a')\n:targets\nprint('b')\n1 + 1")
    assert answer.kinds() == ["execute_input", "stream", "display_data", "stream", "execute_result"]
    assert (answer.printed(), answer.value()) == ("a\nb\n", "2")


def test_many_prints_share_a_message(kernel: Kernel) -> None:
    answer = kernel.run("for i in range(20000):\n    print(i)")
    assert answer.printed() == "".join(f"{i}\n" for i in range(20000))
    assert len(answer.contents("stream")) < 2000


def test_an_error_names_its_line_and_spares_the_variables(kernel: Kernel) -> None:
    kernel.run("x = 5")
    answer = kernel.run("y = 0\nx // y")
    [error] = answer.contents("error")
    assert answer.reply["status"] == "error"
    assert answer.reply["ename"] == error["ename"] == "ZeroDivisionError"
    assert [COLOR.sub("", line) for line in error["traceback"][:2]] == ["<cell 2>:2", "    x // y"]
    assert kernel.run("x").value() == "5"


def test_only_stored_cells_are_counted(kernel: Kernel) -> None:
    assert kernel.run("x = 1").reply["execution_count"] == 1
    silent = kernel.run("x = 2\nprint(x)\nx", silent=True)
    assert (silent.reply["execution_count"], silent.broadcasts) == (1, [])
    unstored = kernel.run("x", store_history=False)
    assert (unstored.reply["execution_count"], unstored.value()) == (1, "2")
    assert kernel.run("x", user_expressions={"x": "x"}).contents("execute_result")[0]["execution_count"] == 2
    assert kernel.run(" \n").reply["execution_count"] == 2
    failed = kernel.run("nothing").reply
    assert failed["execution_count"] == 3
    assert "<cell 3>" in failed["traceback"][0]


def test_optional_fields_may_be_left_out(kernel: Kernel) -> None:
    assert kernel.answer(kernel.send("execute_request", {"code": "3"})).value() == "3"


def test_the_parent_header_is_a_copy_of_the_requests(kernel: Kernel) -> None:
    header = {"msg_id": "mine", "msg_type": "execute_request", "version": "5.5", "subshell_id": None, "more": [1]}
    kernel.client.shell_channel.send(kernel.client.session.msg("execute_request", {"code": "1"}, header=header))
    reply = kernel.client.get_shell_msg(timeout=TIMEOUT)
    assert [message["parent_header"] for message in [reply, *kernel.broadcasts("mine")]] == [header] * 3


def test_a_reply_has_only_the_fields_of_its_status(kernel: Kernel) -> None:
    failing, queued = kernel.client.execute(ENDLESS), kernel.client.execute("1")
    kernel.wait_for(failing, "name", "stdout")
    kernel.manager.interrupt_kernel()
    assert set(kernel.answer(failing).reply) == {"status", "execution_count", "ename", "evalue", "traceback"}
    assert kernel.answer(queued).reply == {"status": "aborted", "execution_count": 1}
    assert kernel.run("1").reply == {"status": "ok", "execution_count": 2, "payload": [], "user_expressions": {}}


def test_a_request_to_execute_is_answered_even_if_it_cannot_be_read(kernel: Kernel) -> None:
    reply = kernel.answer(kernel.send("execute_request", {"code": 4})).reply
    assert (reply["status"], reply["execution_count"]) == ("error", 0)
    assert "expected a string" in reply["evalue"]


@pytest.mark.usefixtures("kernelspec")
def test_it_works_over_ipc_and_without_a_key(tmp_path: Path) -> None:
    manager = KernelManager(kernel_name="jitpad", transport="ipc", ip=str(tmp_path / "k"), session=Session(key=b""))
    manager.start_kernel()
    client = manager.client()
    try:
        assert client.execute("1", reply=True, timeout=TIMEOUT)["content"]["status"] == "ok"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_user_expressions(kernel: Kernel) -> None:
    values = kernel.run("x = 4", user_expressions={"good": "x + 1", "bad": "nothing"}).reply["user_expressions"]
    assert values["good"]["data"] == {"text/plain": "5"}
    assert values["bad"]["ename"] == "NameError"


@pytest.mark.parametrize(("stop_on_error", "status", "value"), [(True, "aborted", "1"), (False, "ok", "2")])
def test_stop_on_error(kernel: Kernel, stop_on_error: bool, status: str, value: str) -> None:
    kernel.run("x = 1")
    failing = kernel.client.execute(ENDLESS, stop_on_error=stop_on_error)
    queued = kernel.client.execute("x = 2")
    kernel.wait_for(failing, "name", "stdout")
    kernel.manager.interrupt_kernel()
    assert kernel.answer(failing).reply["status"] == "error"
    assert kernel.answer(queued).reply["status"] == status
    assert kernel.run("x").value() == value


@pytest.mark.parametrize(
    ("code", "reply"),
    [
        ("x = 1", {"status": "complete"}),
        (":passes", {"status": "complete"}),
        ("x = = 1", {"status": "invalid"}),
        ("%%time\nx = 1", {"status": "incomplete", "indent": ""}),
        ("f(1,", {"status": "incomplete", "indent": ""}),
        ("def f():", {"status": "incomplete", "indent": "    "}),
        ("def f():\n    x = 1", {"status": "incomplete", "indent": "    "}),
        ("def f():\n    x = 1\n", {"status": "complete"}),
    ],
)
def test_is_complete(kernel: Kernel, code: str, reply: dict[str, str]) -> None:
    assert kernel.answer(kernel.client.is_complete(code)).reply == reply


def test_completion_counts_code_points(kernel: Kernel) -> None:
    kernel.run("größe = 1")
    reply = kernel.answer(kernel.client.complete("print('🙂', grö)", 14)).reply
    assert (reply["matches"], reply["cursor_start"], reply["cursor_end"]) == (["größe"], 11, 14)


def test_inspection_counts_code_points(kernel: Kernel) -> None:
    kernel.run('def größe(x):\n    "Measures x."\n    return x + 1\ngröße(1)')

    def inspect(cursor: int, detail: int) -> str:
        reply = kernel.answer(kernel.client.inspect("'🙂🙂🙂', größe", cursor, detail)).reply
        assert reply["found"] == bool(reply["data"])
        return COLOR.sub("", reply["data"].get("text/plain", ""))

    assert inspect(8, 0).startswith("Signature: größe(x)\nDocstring: Measures x.")
    assert "größe(int) -> int on cpu" in inspect(8, 0)
    assert ["x + 1" in inspect(8, detail) for detail in (0, 1)] == [False, True]
    assert inspect(6, 0) == ""


def test_input_asks_the_client(kernel: Kernel) -> None:
    request = kernel.client.execute("print('first')\ninput('name? ') * 2")
    prompt = kernel.client.get_stdin_msg(timeout=TIMEOUT)
    assert (prompt["parent_header"]["msg_id"], prompt["content"]) == (request, {"prompt": "name? ", "password": False})
    kernel.wait_for(request, "text", "first\n")
    kernel.client.input("é")
    assert kernel.answer(request).value() == "'éé'"
    assert kernel.run("input()", allow_stdin=False).reply["ename"] == "RuntimeError"


def test_input_can_be_interrupted(kernel: Kernel) -> None:
    request = kernel.client.execute("input()")
    kernel.client.get_stdin_msg(timeout=TIMEOUT)
    kernel.manager.interrupt_kernel()
    assert kernel.answer(request).reply["ename"] == "KeyboardInterrupt"


def test_an_array_is_a_result_with_a_summary(kernel: Kernel) -> None:
    [result] = kernel.run("import numpy as np\nnp.arange(3)").contents("execute_result")
    assert result["data"]["text/plain"] == "array([0, 1, 2])"
    assert "shape (3,) · int64 · 24 bytes · on host" in result["data"]["text/html"]


def test_bars_update_their_displays(kernel: Kernel) -> None:
    answer = kernel.run(
        "from tqdm import trange\nfor i in trange(3):\n    for j in trange(2, leave=False):\n        pass"
    )
    outer, inner = (display["transient"]["display_id"] for display in answer.contents("display_data"))
    last = {update["transient"]["display_id"]: update["data"] for update in answer.contents("update_display_data")}
    assert "3/3" in last[outer]["text/html"]
    assert last[inner]["text/plain"] == ""


def test_output_is_capped_and_the_cell_goes_on(kernel: Kernel) -> None:
    answer = kernel.run("line = 'x' * 2**20\nfor i in range(20):\n    print(line)\n[line, line]")
    assert answer.printed().endswith("x\n[this cell has printed more than 8 MiB; the rest is not shown]\n")
    assert answer.printed().index("\n[this") == 8 * 2**20
    assert answer.value().endswith("x\n[1048584 more bytes are not shown]")


def test_short_lines_are_capped_by_their_number(kernel: Kernel) -> None:
    printed = kernel.run("for i in range(150_000):\n    print(i)").printed()
    assert printed.endswith("\n99999\n\n[this cell has printed more than 100000 lines; the rest is not shown]\n")


def test_a_headers_date_is_one_that_the_client_parses(kernel: Kernel) -> None:
    assert all(isinstance(message["header"]["date"], datetime) for message in kernel.run("1").broadcasts)


def test_a_flood_of_small_outputs_is_capped(kernel: Kernel) -> None:
    answer = kernel.run("import sys\nfor i in range(200_000):\n    print(i)\n    print(i, file=sys.stderr)\ni")
    assert answer.printed().endswith("4999\n4999\n\n[this cell has more than 10000 outputs; the rest is not shown]\n")
    assert answer.value() == "199999"


def test_quick_inner_bars_are_skipped(kernel: Kernel) -> None:
    loops = "for i in range(50_000):\n    for j in trange(2, leave=False):\n        pass"
    answer = kernel.run(f"from tqdm import trange\n{loops}\nprint('done')")
    assert (len(answer.contents("display_data")), answer.printed()) == (1, "done\n")
    assert len(answer.contents("update_display_data")) < 10_000


def test_a_cell_ends_by_showing_its_figures(kernel: Kernel) -> None:
    answer = kernel.run("import matplotlib.pyplot as plt\nplt.plot([1, 2])")
    [figure] = answer.contents("display_data")
    assert base64.b64decode(figure["data"]["image/png"]).startswith(b"\x89PNG")
    assert kernel.run("x = 1").kinds() == ["execute_input"]


def test_a_broadcast_has_its_type_as_its_topic(kernel: Kernel) -> None:
    with connect(kernel, zmq.SUB, kernel.manager.iopub_port) as listener:
        listener.subscribe(b"execute_result")
        # ZeroMQ does not acknowledge a subscription, so retry until a message arrives.
        for _ in range(10 * TIMEOUT):
            kernel.run("1")
            if listener.poll(100):
                break
        assert listener.recv_multipart()[:2] == [b"execute_result", b"<IDS|MSG>"]


def test_history(kernel: Kernel) -> None:
    for code in ["1 + 1", "x = 3", "1 + 1"]:
        kernel.run(code)

    def history(**query: object) -> list[object]:
        return kernel.answer(kernel.client.history(**query)).reply["history"]

    assert history(hist_access_type="tail", n=1, output=True) == [[1, 3, ["1 + 1", "2"]]]
    assert history(hist_access_type="range", start=2) == [[1, 2, "x = 3"], [1, 3, "1 + 1"]]
    assert history(hist_access_type="range", start=1, stop=2) == [[1, 1, "1 + 1"]]
    assert history(hist_access_type="range", session=-1) == []
    assert history(hist_access_type="search", pattern="1*") == [[1, 1, "1 + 1"], [1, 3, "1 + 1"]]
    assert history(hist_access_type="search", pattern="? + 1", unique=True) == [[1, 3, "1 + 1"]]


def test_no_comm_stays_open(kernel: Kernel) -> None:
    [close] = kernel.broadcasts(kernel.send("comm_open", {"comm_id": "c", "target_name": "widgets", "data": {}}))
    assert (close["msg_type"], close["content"]["comm_id"]) == ("comm_close", "c")
    assert kernel.answer(kernel.client.comm_info()).reply == {"status": "ok", "comms": {}}


def test_interrupt_by_signal(kernel: Kernel) -> None:
    request = start_endless_cell(kernel)
    kernel.manager.interrupt_kernel()
    assert kernel.answer(request).reply["ename"] == "KeyboardInterrupt"
    assert kernel.run("1").value() == "1"


def test_interrupt_by_message(kernel: Kernel) -> None:
    request = start_endless_cell(kernel)
    assert kernel.answer(kernel.send("interrupt_request", {}, "control"), "control").reply == {"status": "ok"}
    assert kernel.answer(request).reply["ename"] == "KeyboardInterrupt"


def test_an_interrupt_between_cells_is_forgotten(kernel: Kernel) -> None:
    kernel.answer(kernel.send("interrupt_request", {}, "control"), "control")
    assert kernel.run("n = 0\nwhile n < 10:\n    n += 1\nn").value() == "10"


def test_the_heartbeat_echoes_during_a_cell(kernel: Kernel) -> None:
    start_endless_cell(kernel)
    with connect(kernel, zmq.REQ, kernel.manager.hb_port) as heart:
        heart.send(b"anyone there?")
        assert heart.recv() == b"anyone there?"


def test_shutdown_during_a_cell(kernel: Kernel) -> None:
    start_endless_cell(kernel)
    reply = kernel.answer(kernel.client.shutdown(restart=True), "control").reply
    assert reply == {"status": "ok", "restart": True}
    assert kernel.manager.provisioner.process.wait(TIMEOUT) == 0


def test_restart_forgets_the_variables(kernel: Kernel) -> None:
    kernel.run("x = 1")
    kernel.manager.restart_kernel()
    kernel.client.wait_for_ready(TIMEOUT)
    assert kernel.run("x").reply["ename"] == "NameError"


def test_bad_messages_are_dropped(kernel: Kernel) -> None:
    kernel.run("x = 1")
    ours = Session(key=kernel.client.session.key)
    with connect(kernel, zmq.DEALER, kernel.manager.shell_port) as shell:
        Session(key=b"another key").send(shell, "execute_request", {"code": "x = 2"})
        Session(key=b"").send(shell, "execute_request", {"code": "x = 3"})
        ours.send(shell, "complete_request", {"code": 4})
        ours.send(shell, "unheard_of_request", {})
        not_json = [b"{", b"{}", b"{}", b"{}"]
        for frames in [[b"noise"], [b"<IDS|MSG>"], [b"<IDS|MSG>", ours.sign(not_json), *not_json]]:
            shell.send_multipart(frames)
        # A socket's messages are handled in order, so if this gets the first reply, the bad messages got none.
        request = ours.send(shell, "kernel_info_request", {})
        _, reply = ours.recv(shell, mode=0)
    assert reply["parent_header"]["msg_id"] == request["msg_id"]
    assert kernel.run("x").value() == "1"


@pytest.mark.usefixtures("kernelspec")
def test_the_kernel_does_not_outlive_its_launcher() -> None:
    launcher = "import os, jupyter_client.manager as m; held = m.start_new_kernel(kernel_name='jitpad'); os._exit(0)"
    # The kernel inherits the pipe, so this returns only once the kernel has exited too.
    assert subprocess.run([sys.executable, "-c", launcher], stdout=subprocess.PIPE, timeout=TIMEOUT).returncode == 0


@pytest.mark.usefixtures("kernelspec")
def test_jupyter_run(tmp_path: Path) -> None:
    (tmp_path / "cell.py").write_text("print(6 * 7)")
    command = [sys.executable, "-m", "jupyter_client.runapp", "--kernel", "jitpad", tmp_path / "cell.py"]
    assert subprocess.check_output(command, text=True, timeout=TIMEOUT) == "42\n"


def test_quitting_asks_the_client_to_close(kernel: Kernel) -> None:
    assert kernel.run(":quit").reply["payload"] == [{"source": "ask_exit", "keepkernel": False}]
