"""Jupyter's own suite for kernels, which also checks each message against the protocol's schema."""

import jupyter_kernel_test
import pytest

from cells import TIMEOUT


@pytest.mark.usefixtures("kernelspec")
class TestSuite(jupyter_kernel_test.KernelTests):
    kernel_name = "jitpad"
    language_name = "python"
    file_extension = ".py"

    code_hello_world = "print('hello, world')"
    code_stderr = "import sys\nprint('oops', file=sys.stderr)"
    code_generate_error = "raise ValueError('wrong')"
    code_inspect_sample = "len"
    completion_samples = [{"text": "zi", "matches": {"zip"}}, {"text": ":backend cr", "matches": {"cranelift"}}]
    complete_code_samples = ["1", "print('a')", "def f(x):\n    return x\n", ":passes"]
    incomplete_code_samples = ["print('''a", "def f(x):\n    x + 1"]
    invalid_code_samples = ["import = 7q"]
    code_execute_result = [{"code": "6 * 7", "result": "42"}, {"code": "'a' + 'b'", "result": "'ab'"}]
    code_display_data = [
        {"code": ":targets", "mime": "text/html"},
        {"code": "import matplotlib.pyplot as plt\nplt.plot([1, 2])", "mime": "image/png"},
    ]
    code_history_pattern = "6*7"
    supported_history_operations = ("tail", "range", "search")

    # jitpad has no pager, and nothing that clears a cell's output.
    test_pager = test_clear_output = None

    def flush_channels(self) -> None:
        """Drains the channels with a long timeout. The suite's tenth of a second is too short on a busy machine."""
        channel = self.kc.iopub_channel
        channel.get_msg = lambda timeout=None: type(channel).get_msg(channel, TIMEOUT)
        request = self.kc.kernel_info()
        while self.kc.get_shell_msg(timeout=TIMEOUT)["parent_header"]["msg_id"] != request:
            pass
        for message in iter(channel.get_msg, None):
            jupyter_kernel_test.validate_message(message)
            if message["parent_header"].get("msg_id") == request and message["content"]["execution_state"] == "idle":
                break
