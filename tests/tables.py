"""Sets a table from a few named cards, so that a rule's test reads like the rule."""

import numpy as np

import uno_env

GAMES = ["classic", "casual", "flip", "your_call"]
HOUSE_RULES = {"stacking": True, "seven_zero": True, "jump_in": True, "uno_call": "manual"}
POSITION_KEYS = {"color", "turn", "direction", "side", "dealer", "scores", "round", "lines", "moves"}


class Table:
    def __init__(self, env):
        self.env = env
        self.rewards = np.zeros(len(env.possible_agents))

    def play(self, *moves):
        for move in moves:
            self.step(self.env.legal_moves()[move])
        return self

    def step(self, action):
        self.env.step(action)
        self.rewards += [self.env.rewards[agent] for agent in self.env.possible_agents]

    def __getattr__(self, key):
        return self.env.position()[key]

    @property
    def legal(self):
        return set(self.env.legal_moves())

    @property
    def hand_sizes(self):
        return [len(hand) for hand in self.hands]

    @property
    def top(self):
        return self.discard_pile[0]

    def facts(self, seat):
        return self.env.view(f"player_{seat}").facts()

    def sees(self, seat):
        return self.env.layout.split(self.env.observe(f"player_{seat}")["observation"])


def table(hands, top, game="classic", under=(), pile=(), rest=None, **settings):
    """`under` lies beneath the top discard, and `pile` on top of the draw pile. In Flip a face will do.

    `rest` puts all other cards into that seat's hand, or with "discards" under the top card.
    """
    deck = uno_env.load_game(game, deck=settings.get("deck", "printed"), hand_size=2).deck
    side = int(settings.get("side") == "dark")
    left = list(deck.card_names)
    for name in [*(name for hand in hands for name in hand), top, *under, *pile]:
        if "/" in name:
            left.remove(name)

    def card(name):
        if "/" in name:
            return name
        return left.pop(next(i for i, found in enumerate(left) if found.split("/")[side] == name))

    position = {key: settings.pop(key) for key in POSITION_KEYS & set(settings)}
    position["hands"] = [[card(name) for name in hand] for hand in hands]
    position["discard_pile"] = [card(name) for name in (top, *under)]
    position["draw_pile"] = [card(name) for name in pile]
    if rest is not None:
        (position["discard_pile"] if rest == "discards" else position["hands"][rest]).extend(left)
    return start(
        game, position, players=len(hands), **{"hand_size": 2 if "deck" in settings else 7} | settings
    )


def start(game, position, **options):
    env = uno_env.env(game, **options)
    env.reset(seed=0, options={"position": position})
    return Table(env)


def any_legal(step, rng):
    """A uniformly random legal action for each game of a step or a view."""
    return (rng.random(step.action_mask.shape) + step.action_mask).argmax(axis=1)
