"""A kernel behind a real Jupyter client."""

from dataclasses import dataclass
from typing import Any

from jupyter_client.manager import start_new_kernel

from cells import TIMEOUT

Message = dict[str, Any]


@dataclass
class Answer:
    """A request's reply, and the messages broadcast between its busy and idle statuses."""

    reply: dict[str, Any]
    broadcasts: list[Message]

    def kinds(self) -> list[str]:
        return [message["msg_type"] for message in self.broadcasts]

    def contents(self, kind: str) -> list[dict[str, Any]]:
        return [message["content"] for message in self.broadcasts if message["msg_type"] == kind]

    def printed(self) -> str:
        return "".join(content["text"] for content in self.contents("stream"))

    def value(self) -> str:
        assert self.reply["status"] == "ok", self.reply
        [result] = self.contents("execute_result")
        return result["data"]["text/plain"]

    def displayed(self, mime: str) -> str:
        assert self.reply["status"] == "ok", self.reply
        return "\n".join(content["data"].get(mime, "") for content in self.contents("display_data"))


class Kernel:
    def __init__(self) -> None:
        self.manager, self.client = start_new_kernel(kernel_name="jitpad", startup_timeout=TIMEOUT)
        self.received: list[Message] = []

    def close(self) -> None:
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def run(self, code: str, **options: object) -> Answer:
        return self.answer(self.client.execute(code, **options))

    def send(self, kind: str, content: dict[str, Any], channel: str = "shell") -> str:
        message = self.client.session.msg(kind, content)
        getattr(self.client, f"{channel}_channel").send(message)
        return message["header"]["msg_id"]

    def answer(self, request: str, channel: str = "shell") -> Answer:
        receive = getattr(self.client, f"get_{channel}_msg")
        reply = receive(timeout=TIMEOUT)
        # The client repeats its first request until a slow kernel has started, and reads only one of the replies.
        while reply["msg_type"] == "kernel_info_reply" and reply["parent_header"]["msg_id"] != request:
            reply = receive(timeout=TIMEOUT)
        assert reply["parent_header"]["msg_id"] == request
        return Answer(reply["content"], self.broadcasts(request))

    def broadcasts(self, request: str) -> list[Message]:
        """The messages broadcast for a request. Checks that they start with busy and end with idle."""
        self.wait_for(request, "execution_state", "idle")
        busy, *between, idle = self.caused_by(request)
        assert (busy["content"], idle["content"]) == ({"execution_state": "busy"}, {"execution_state": "idle"})
        return between

    def wait_for(self, request: str, field: str, value: str) -> None:
        def is_awaited(message: Message) -> bool:
            return message["parent_header"].get("msg_id") == request and message["content"].get(field) == value

        has_come = any(map(is_awaited, self.received))
        while not has_come:
            self.received.append(self.client.get_iopub_msg(timeout=TIMEOUT))
            has_come = is_awaited(self.received[-1])

    def caused_by(self, request: str) -> list[Message]:
        return [message for message in self.received if message["parent_header"].get("msg_id") == request]
