"""The example bot, with the real `openai` client and a mock endpoint on loopback."""

import asyncio
import importlib.util
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import agents
import uno_env

EXAMPLE = Path(__file__).parents[1] / "examples/language_model.py"
SILENCE = None
OVERLOADED = {"error": {"message": "the provider is overloaded", "code": 502}}


def said(text, finish_reason="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}


class Endpoint(BaseHTTPRequestHandler):
    """It gives its server's `replies` in turn, and then the last for ever."""

    def do_POST(self):
        server = self.server
        server.asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        reply = server.replies[min(len(server.asked), len(server.replies)) - 1]
        if reply is SILENCE:
            server.closing.wait()
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/html" if isinstance(reply, str) else "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.asked, server.closing = [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.setenv(name, "127.0.0.1")
        yield server
        server.closing.set()
        server.shutdown()


def view():
    env = uno_env.env("classic")
    env.reset(
        seed=0, options={"position": {"hands": [["red 5", "blue 1"], ["red 1"]], "discard_pile": ["red 3"]}}
    )
    return env.view()


def ask(server, *replies, **parameters):
    """The move, and what was noted beside it."""
    spec = importlib.util.spec_from_file_location("example", EXAMPLE)
    spec.loader.exec_module(example := importlib.util.module_from_spec(spec))
    server.replies, example.FIRST_PAUSE, table = replies, 0, view().table()

    async def choose():
        async with example.client:
            return await example.choose(table, "mock", **parameters)

    return asyncio.run(choose()), table.noted


def test_a_reply_is_read_whole(server):
    move, noted = ask(server, said("play red 5\n\nThis way I avoid having to draw."))
    assert (move, noted["requests"], noted["prompt_tokens"]) == ("play red 5", 1, 100)


@pytest.mark.parametrize("reason", ["length", "content_filter"])
@pytest.mark.parametrize("text", ["I'll draw", None])
def test_a_reply_that_was_cut_off_is_no_answer(server, reason, text):
    move, noted = ask(server, said(text, reason))
    assert (move, noted["unfinished"], noted["finish_reason"]) == (None, 1, reason)


def test_only_what_the_user_gave_is_sent(server):
    ask(server, said("draw"))
    assert server.asked[0].keys() == {"model", "messages"}
    agents.load(f"{EXAMPLE}(model=mock, temperature=0, max_completion_tokens=50, seed=7)").act(view())
    del server.asked[1]["messages"]
    assert server.asked[1] == {"model": "mock", "temperature": 0, "max_completion_tokens": 50, "seed": 7}


@pytest.mark.parametrize(
    "failure",
    [
        OVERLOADED,
        OVERLOADED | {"choices": []},
        {"choices": [said("draw", "error")["choices"][0] | OVERLOADED]},
        "<html>overloaded</html>",
    ],
)
def test_an_error_under_status_200_is_tried_again_and_its_message_is_kept(server, failure):
    move, noted = ask(server, failure, failure, said("Move: red 5"))
    assert (move, noted["requests"], noted["errors"]) == ("play red 5", 3, 2) and "overloaded" in noted[
        "error"
    ]


def test_an_error_that_lasts_is_raised_in_the_providers_words(server):
    with pytest.raises(ConnectionError, match="the provider is overloaded"):
        ask(server, OVERLOADED)
    assert len(server.asked) == 9


def test_a_silent_endpoint_meets_a_time_limit(server):
    with pytest.raises(TimeoutError, match="no answer in 0.5 seconds"):
        ask(server, SILENCE, timeout=0.5)
