"""Bots with faults, and a short tournament of any agents."""

import csv
import json

from training.tournament import tournament

BOTS = """
import os, random, sys, time
import numpy as np

def playful(table):
    return random.choice([move for move in table.legal_moves if move != "draw"])

def historian(table):
    told = repr(table.history) if table.rng.random() < 0.05 else repr(table.history[-2:])
    moves = [move for move in table.legal_moves if move != "draw"]
    return random.Random(told + str(table.hand)).choice(moves)

def late(table):
    table.memory["asked"] = table.memory.get("asked", 0) + 1
    return table.memory["asked"] > 3 and table.top == "red 5"

def faulty(fault):
    def choose(table):
        print("thinking")
        return fault() if late(table) and not os.path.exists(__file__ + ".mended") else table.legal_moves[0]
    return choose

def loop():
    while True:
        pass

raises, exits, dies = faulty(lambda: 1 / 0), faulty(sys.exit), faulty(lambda: os._exit(7))
cheats, loops = faulty(lambda: "play purple 11"), faulty(loop)

def slow(table):
    with open(__file__ + ".calls", "a") as calls:
        calls.write(".")
    time.sleep(0 if os.path.exists(__file__ + ".mended") else 0.05)
    return table.legal_moves[0]

class First:
    def act(self, view):
        return view.action_mask.argmax(axis=1)

class Raises(First):
    def act(self, view):
        if any(view.facts(i)["top"] == "red 5" for i in range(len(view))):
            raise KeyError("red 5")
        return super().act(view)

class Cheats(First):
    def act(self, view):
        return np.where([view.facts(i)["top"] == "red 5" for i in range(len(view))], 999, super().act(view))
"""


def play(folder, agents, game="casual", games=40, **settings):
    return tournament(agents, game, games=games, out=folder, progress=False, **settings)


def games_in(folder):
    return list(csv.DictReader((folder / "games.csv").read_text(encoding="utf-8").splitlines()))


def results_in(folder):
    summary = json.loads((folder / "summary.json").read_text())
    return {**summary, "timings": None}, games_in(folder)
