"""The page's routes, and what a request must satisfy. The routes serve the page alone, and may change."""

import functools
import io
import re
import threading
from collections.abc import Callable
from importlib import resources
from typing import Any, TypeVar

from flask import Flask, Response, abort, request, send_file
from werkzeug.exceptions import HTTPException

from training.web.lobby import Choice
from training.web.replay import Replay
from training.web.shelves import Shelf
from training.web.visit import Stale, Visit
from uno_env.inputs.checks import InputError, Model, Whole, checked
from uno_env.inputs.files import decoded

LARGEST_REQUEST = 2**26
KINDS = {"html": "text/html", "js": "text/javascript", "css": "text/css"}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# Any port will do, for an SSH tunnel's sake. A foreign name that resolves to loopback will not.
LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?")


class AtMoment(Model):
    moment: str


Body = TypeVar("Body", bound=Model)
M = TypeVar("M", bound=AtMoment)


class Move(AtMoment):
    move: str


class Advice(AtMoment):
    adviser: Whole


class NewGame(AtMoment):
    choice: Choice


def _body(model: type[Body]) -> Body:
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


def create(visit: Visit) -> Flask:
    app = Flask(__name__, static_folder=None)
    locks = {"table": threading.Lock(), "analysis": threading.Lock()}
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    app.before_request(_guard)
    app.register_error_handler(InputError, _refusal)
    app.register_error_handler(HTTPException, _refusal)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    def route(method: str, path: str, queue: str = "table") -> Callable[[Callable[..., Any]], None]:
        """One request at a time reaches the games and their agents, and one the slow analysis of replays."""

        def add(answer: Callable[..., Any]) -> None:
            def in_turn(**parts: int) -> Any:
                with locks[queue]:
                    return answer(**parts)

            app.add_url_rule(f"/api/{path}", answer.__name__, in_turn, methods=[method])

        return add

    _serve_files(app)
    _serve_game(route, visit)
    _serve_records(route, visit)
    return app


def _serve_files(app: Flask) -> None:
    """They are read here, so that no request opens one."""
    for file in (resources.files("training.web") / "static").iterdir():
        if kind := KINDS.get(file.name.rpartition(".")[2]):
            path = "/" if file.name == "page.html" else f"/{file.name}"
            app.add_url_rule(path, file.name, functools.partial(Response, file.read_bytes(), mimetype=kind))


def _serve_game(route: Callable[..., Any], visit: Visit) -> None:
    def now(model: type[M], exactly: bool = True) -> M:
        asked = _body(model)
        visit.require(asked.moment, exactly)
        return asked

    route("GET", "state")(visit.state)
    route("GET", "form")(visit.lobby.form)

    @route("POST", "form")
    def changed_form() -> dict[str, Any]:
        return visit.lobby.form(_body(Choice))

    @route("POST", "new")
    def new_game() -> dict[str, Any]:
        visit.start(now(NewGame, exactly=False).choice)
        return visit.state()

    @route("POST", "move")
    def move() -> dict[str, Any]:
        visit.move(now(Move).move)
        return visit.state()

    @route("POST", "advice")
    def advice() -> dict[str, Any]:
        return visit.advice(now(Advice).adviser)


def _serve_records(route: Callable[..., Any], visit: Visit) -> None:
    @functools.lru_cache(maxsize=8)
    def replay(shelf: int, game: int) -> Replay:
        return Replay(visit.shelf(shelf).line(game))

    @route("POST", "shelves")
    def upload() -> dict[str, Any]:
        name = request.args.get("name", "the file")
        visit.shelves.append(Shelf.of_file(name, decoded(request.get_data(), name)))
        return {"shelf": len(visit.shelves) - 1}

    @route("GET", "shelves/<int:shelf>")
    def listing(shelf: int) -> dict[str, Any]:
        return {"games": visit.shelf(shelf).games}

    @route("GET", "shelves/<int:shelf>/<int:game>/file")
    def file(shelf: int, game: int) -> Response:
        line, name = visit.shelf(shelf).line(game), visit.shelf(shelf).file_name(game)
        return send_file(io.BytesIO(f"{line}\n".encode()), "application/jsonl", True, name)

    @route("GET", "shelves/<int:shelf>/<int:game>/chart", "analysis")
    def chart(shelf: int, game: int) -> dict[str, Any]:
        return replay(shelf, game).chart

    @route("GET", "shelves/<int:shelf>/<int:game>/<int:step>")
    def shown(shelf: int, game: int, step: int) -> dict[str, Any]:
        return replay(shelf, game).shown(step)

    @route("GET", "shelves/<int:shelf>/<int:game>/<int:step>/cost", "analysis")
    def cost(shelf: int, game: int, step: int) -> dict[str, Any]:
        return {"cost": replay(shelf, game).cost(step)}
