"""The page's server, through Flask's test client."""

import json
import shutil
import tempfile
import weakref
from pathlib import Path
from unittest.mock import patch

from training.web.app import create
from training.web.lobby import Lobby
from training.web.visit import Visit
from uno_env import Seating


class Page:
    def __init__(self, game="classic", names=("heuristic",), seat=0, seed=1, shelves=(), out=None, **options):
        if out is None:
            weakref.finalize(self, shutil.rmtree, out := Path(tempfile.mkdtemp()))
        self.visit = Visit(Lobby(list(names), game, options, seat, seed), out, list(shelves))
        self.visit.start(self.visit.lobby.choice)
        self.client = create(self.visit).test_client()
        self.refresh()

    def get(self, route):
        return self.client.get(f"/api/{route}")

    def post(self, route, **body):
        return self.client.post(f"/api/{route}", json={"moment": self.state["moment"], **body})

    def refresh(self):
        self.state = self.get("state").json
        while self.state["mode"] == "waiting":
            self.state = self.post("move", move="go on").json
        return self.state

    @property
    def moves(self):
        return [answer["move"] for answer in self.state["answers"]]

    def move(self, move=None):
        assert self.post("move", move=move or self.moves[0]).status_code == 200
        return self.refresh()

    def new(self, **choice):
        response = self.post("new", choice=self.visit.lobby.choice.model_dump() | choice)
        self.refresh()
        return response

    def form(self, **choice):
        return self.client.post("/api/form", json=self.visit.lobby.choice.model_dump() | choice).json

    def advice(self, name):
        (number,) = (number for number, its in self.state["advisers"] if its == name)
        return self.post("advice", adviser=number).json

    def finish(self):
        while self.state["mode"] != "over":
            self.move()
        return json.loads(self.get(f"shelves/0/{self.state['shelves'][0]['games'] - 1}/file").text)

    def at(self, position):
        """Start a new game from a position."""
        reset = Seating.reset
        with patch.object(
            Seating, "reset", lambda seating, plan, **_: reset(seating, plan, seed=0, positions=position)
        ):
            self.new()
        return self


def cards(state, seat=0):
    return [card for row in state["seats"][seat]["rows"] for card in row["cards"]]
