"""The page's routes, and what a request must satisfy. The routes serve the page alone, and may change."""

import re
import threading
from importlib import resources
from typing import Any, TypeVar

from flask import Flask, Response, abort, request
from pydantic import Field
from werkzeug.exceptions import HTTPException

import uno_env
from training.web.human_game import HumanGame, Stale
from training.web.records import replayed
from uno_env.games.base import GAMES
from uno_env.inputs.checks import InputError, Model, Whole, checked

LARGEST_REQUEST = 2**20
FILES = {"/": ("page.html", "text/html"), "/page.js": ("page.js", "text/javascript")}
FILES |= {"/table.js": ("table.js", "text/javascript"), "/page.css": ("page.css", "text/css")}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# Any port will do, for an SSH tunnel's sake. A foreign name that resolves to loopback will not.
LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?")

M = TypeVar("M", bound=Model)


class AtMoment(Model):
    moment: str


class Move(AtMoment):
    move: str


class Advice(AtMoment):
    adviser: Whole = Field(ge=0)


class Replay(Model):
    record: str
    step: Whole = Field(ge=0)


def _body(model: type[M]) -> M:
    try:
        return checked(model, request.get_json())
    except RecursionError:
        raise InputError("the request is nested too deeply") from None


def _guard() -> None:
    host = request.headers.get("Host", "")
    if not LOOPBACK.fullmatch(host):
        abort(403, "this page answers only as 127.0.0.1 or localhost")
    foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and request.path != "/"
    if foreign or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        abort(403, "this page takes no requests from other pages")


def _refusal(error: Exception) -> tuple[dict[str, Any], int]:
    if isinstance(error, HTTPException):
        return {"error": error.description}, error.code or 400
    return {"error": str(error)}, 409 if isinstance(error, Stale) else 400


def create(human_game: HumanGame, records: list[str]) -> Flask:
    # All that a request can reach is loaded here, so none opens a file or chooses a module.
    static = resources.files("training.web") / "static"
    files = {path: ((static / name).read_bytes(), kind) for path, (name, kind) in FILES.items()}
    for name in GAMES:
        uno_env.load_game(name)

    app, lock = Flask(__name__, static_folder=None), threading.Lock()
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    app.before_request(_guard)
    app.register_error_handler(InputError, _refusal)
    app.register_error_handler(HTTPException, _refusal)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    def file() -> Response:
        content, kind = files[request.path]
        return Response(content, mimetype=kind)

    for path in files:
        app.add_url_rule(path, view_func=file)

    @app.get("/api/state")
    def state() -> dict[str, Any]:
        with lock:
            return human_game.state() | {"records": len(records)}

    @app.post("/api/move")
    def move() -> dict[str, Any]:
        asked = _body(Move)
        with lock:
            return human_game.move(asked.moment, asked.move)

    @app.post("/api/new")
    def new_game() -> dict[str, Any]:
        asked = _body(AtMoment)
        with lock:
            return human_game.new_game(asked.moment)

    @app.post("/api/advice")
    def advice() -> dict[str, Any]:
        asked = _body(Advice)
        with lock:
            return human_game.advice(asked.moment, asked.adviser)

    @app.post("/api/record")
    def record() -> dict[str, Any]:
        asked = _body(AtMoment)
        with lock:
            return {"record": human_game.record(asked.moment)}

    @app.get("/api/records/<int:number>")
    def listed_record(number: int) -> dict[str, Any]:
        if number >= len(records):
            abort(404, f"there are {len(records)} records")
        return {"record": records[number]}

    @app.post("/api/replay")
    def replay() -> dict[str, Any]:
        asked = _body(Replay)
        with lock:
            return replayed(asked.record, asked.step)

    return app
