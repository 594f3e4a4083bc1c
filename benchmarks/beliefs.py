"""Whether believed worlds are like the real ones: `python -m benchmarks.beliefs`."""

import tempfile

import numpy as np
import torch

import agents
import uno_env
from agents.search.values import believed_values, move_values
from benchmarks.moments import moments
from benchmarks.results import markdown_table, write_page
from training.evaluation.intervals import standard_error
from training.review import review
from training.tournament import tournament
from uno_env.core.structs import Array
from uno_env.games.uno import moves

TABLES = [("classic", 2), ("classic", 4), ("casual", 2), ("flip", 2)]
OPPONENTS = ("pretrained", "heuristic", "random", "rlcard", "bluffer")
REVIEWED = ("random", "rlcard", "heuristic", "pretrained")
GAMES, WORLDS, SMOOTHING = 300, 128, 0.02
CHALLENGES = {("classic", 2): (12_000, 1), ("classic", 4): (16_000, 1), ("flip", 2): (2000, 1)}
"""The games, and the worlds for each wild draw."""


class Bluffer(agents.Agent):
    """The heuristic, but that it plays a wild draw whenever it can."""

    reads_events = False

    def act(self, view: uno_env.View) -> Array:
        wild_draws = view.action_mask[:, moves.PLAY_WILD_DRAW : moves.NAME_COLOR]
        named = view.game.layout["hand"].read(view.observation).sum(axis=2).argmax(axis=1)
        return np.where(
            wild_draws.any(axis=1), moves.PLAY_WILD_DRAW + named, agents.load("heuristic").act(view)
        )


def hidden_hands(batch: uno_env.Batch) -> Array:
    """(games, other seats, faces)."""
    fields = batch.state_layout.split(batch.full_state())
    parts = [
        fields[name].reshape(len(batch), batch.players, -1)
        for name in ("hands", "hands_wilds")
        if name in fields
    ]
    return np.concatenate(parts, axis=2)[:, 1:].astype(np.float64)


def log_likelihood(real: Array, worlds: uno_env.Batch) -> Array:
    """Of each game's hidden cards, by how often each hand has their faces in its worlds."""
    counts = hidden_hands(worlds).reshape(len(real), WORLDS, *real.shape[1:]).sum(axis=1)
    shares = counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)
    return (real * np.log((1 - SMOOTHING) * shares + SMOOTHING / real.shape[2])).sum(axis=(1, 2))


def likelier(game: uno_env.Game, name: str, seed: int = 0) -> str:
    if name == "bluffer" and game.family != "uno":
        return "–"
    opponent, judge = Bluffer() if name == "bluffer" else agents.load(name), agents.load("pretrained")
    if not opponent.plays(game):
        return "–"
    gains = []
    sampled = moments(game, opponent, GAMES, lambda view: 0.015 if game.name == "flip" else 0.1, seed)
    for batch in map(sampled.copies, np.array_split(np.arange(len(sampled)), 16)):
        real, view = hidden_hands(batch), batch.view()
        gains.append(
            log_likelihood(real, judge.worlds(view, WORLDS)) - log_likelihood(real, view.resample(WORLDS))
        )
    each = np.concatenate(gains) / (game.players - 1)
    return f"{each.mean():+.2f} ± {standard_error(each):.2f}"


def challenges(game: uno_env.Game, games: int, worlds: int, seed: int = 0) -> list[str]:
    judge, answers = agents.load("pretrained"), np.array([moves.CHALLENGE, moves.ACCEPT])
    batch = moments(game, judge, games, lambda view: view.action_mask[:, moves.CHALLENGE], seed)
    view = batch.view()

    def bluffs(batch: uno_env.Batch) -> Array:
        return batch.state_layout["bluffed"].read(batch.full_state())[:, 0]

    shares = [bluffs(batch), bluffs(judge.worlds(view, worlds)), bluffs(view.resample(1))]
    real = move_values(batch, np.tile(np.arange(len(batch)), (2, 1)), answers, judge)
    said = believed_values(
        judge, view, np.arange(len(view)).repeat(2), np.tile(answers, len(view)), worlds, 0
    )
    gains = real[0] - real[1], (said[::2] - said[1::2]).mean(axis=1)
    return [
        f"{len(view):,}",
        *(f"{share.mean():.1%}" for share in shares),
        *(f"{100 * gain.mean():+.1f} ± {100 * standard_error(gain):.1f}" for gain in gains),
    ]


def reviewed(game: uno_env.Game, name: str, seed: int = 0) -> str:
    if not agents.load(name).plays(game):
        return "–"
    with tempfile.TemporaryDirectory() as out:
        entrants = {"reviewed": name, "other": "heuristic"}
        tournament(entrants, game, games=400, records=True, seed=seed, workers=1, out=out, progress=False)
        found = review(out, "reviewed", shown=1)
    return f"{100 * found.loss:.2f} ± {100 * found.error:.2f}"


def main() -> None:
    def table(columns: list[str], rows: dict[tuple[str, int], list[str]]) -> str:
        cells = [[f"`{name}`", str(players), *row] for (name, players), row in rows.items()]
        return markdown_table(["game", "seats", *columns], cells)

    games = {key: uno_env.load_game(key[0], players=key[1]) for key in [*TABLES, ("your_call", 2)]}
    write_page(
        "beliefs",
        "Beliefs and the truth",
        "All games are on the deals of seed 0, and ± is a standard error. A dash means that the agent cannot play that game.",
        "## The true hands",
        f"`pretrained` plays {GAMES} games against each opponent. At a sample of its decisions, {WORLDS} worlds give the share of each face in each hidden hand, mixed with {SMOOTHING:.0%} of an even share. A cell is the log-likelihood of a true hand's cards under the belief, less that under `view.resample`, in nats, so above 0 is better. `bluffer` is the heuristic, but plays a wild draw whenever it can. Neither it nor `rlcard` took part in training. In Your Call, `random` picks its cards evenly, so against it the even deal is the truth, and no belief can do better.",
        table(
            [f"`{name}`" for name in OPPONENTS],
            {key: [likelier(game, name) for name in OPPONENTS] for key, game in games.items()},
        ),
        "## Bluffs and challenges",
        "These are wild draws among copies of `pretrained`; `casual` has no challenges. A challenge's gain is in points of the chance of winning, over accepting. The real gain comes from playing both answers out in the real game.",
        table(
            [
                "wild draws",
                "real bluffs",
                "in its worlds",
                "in even worlds",
                "real gain",
                "gain in its worlds",
            ],
            {key: challenges(games[key], *sizes) for key, sizes in CHALLENGES.items()},
        ),
        "## Reviews",
        "This is `review`'s leading figure, the points lost for each decision, with its default decisions and worlds, in games against `heuristic`.",
        table(
            [f"`{name}`" for name in REVIEWED],
            {key: [reviewed(games[key], name) for name in REVIEWED] for key in TABLES},
        ),
    )


if __name__ == "__main__":
    torch.set_num_threads(1)
    main()
