"""Asks an agent for its answers, and keeps each in a file as it comes."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import uno_env
from agents.bots import Bot
from agents.bots.host import Host
from agents.bots.replies import BotError, Remark, Reply
from training.puzzles.sets import Puzzle, PuzzleSet
from uno_env.engine.agent import memory_keys
from uno_env.inputs.files import append, read_text
from uno_env.replays.records import decisions

ANSWERS_FILE = "answers.jsonl"


class Answer(NamedTuple):
    puzzle: int
    move: str | None
    """None if the answer was no legal move."""
    note: dict[str, Any]


class AnswerFile:
    """Nothing is ever taken out. An answer counts while its agent is the version that gave it."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / ANSWERS_FILE
        text = read_text(self._path) if self._path.exists() else ""
        self._stored: dict[tuple[str, str], dict[int, Answer]] = {}
        for line in text.splitlines():
            # A crash may have cut it off, so it is asked again.
            with suppress(ValueError, KeyError, TypeError):
                data = json.loads(line)
                given = self.of(data.pop("agent"), data.pop("version"))
                given[data["puzzle"]] = Answer(**data)
        self._opening = "\n" * (text[-1:] not in "\n")

    def of(self, label: str, version: str) -> dict[int, Answer]:
        return self._stored.setdefault((label, version), {})

    def add(self, label: str, version: str, answer: Answer) -> None:
        line = json.dumps({"agent": label, "version": version, **answer._asdict()})
        append(self._path, f"{self._opening}{line}\n".encode())
        self.of(label, version)[answer.puzzle], self._opening = answer, ""


def answers_of(
    agent: uno_env.Agent,
    puzzles: PuzzleSet,
    wanted: list[Puzzle],
    concurrency: int,
    is_stopped: Callable[[], bool],
) -> Iterator[Answer]:
    """After a fault or a stop, the answers that are under way still come in."""
    bot = agent if isinstance(agent, Bot) else Bot(agent.name, Host(agent, None), agent.seed)
    may_remember = not bot.host.traits.is_function and (bot is agent or bool(agent.finish))
    room, left = concurrency if bot.host.traits.is_async else 1, wanted[::-1]
    asked: dict[Future[Reply], tuple[Puzzle, uno_env.View]] = {}
    error = None
    while (may_ask := left and not error and not is_stopped()) or asked:
        if may_ask and len(asked) < room:
            view = puzzles.view(puzzle := left.pop())
            if may_remember:
                _lead_up(bot, puzzles.record(puzzle), int(view.seat[0]))
            asked[bot.ask(view)] = puzzle, view
        else:
            bot.host.wait(1)
        for reply in [reply for reply in asked if reply.done()]:
            (puzzle, view), result = asked.pop(reply), reply.result()
            fault, _, note = result.remarks.get(0, Remark())
            if fault and not fault.rejection:
                error = error or BotError(bot.name, fault, memory_keys(view)[0])
                continue
            yield Answer(puzzle.deal, view.move_names().get(result.actions[0]), note or {})
            if bot.finish:
                bot.finish(view, np.zeros(1, np.float32))
    if error:
        raise error


def _lead_up(bot: Bot, record: dict[str, Any], seat: int) -> None:
    """Show it the seat's earlier moves. What it would have done there is passed over."""
    for env, action in decisions(record):
        if action is not None and (view := env.view()).seat[0] == seat:
            bot.reply(bot.ask(view))
