"""Games whose whole trees are small."""

import uno_env

SIX_CARDS = ["red 1", "red skip", "blue 1", "blue draw_two", "wild", "wild_draw_four"]


def uno(deck=SIX_CARDS, name="classic", **options):
    return uno_env.load_game(name, **{"deck": deck, "hand_size": 2, "reshuffle": False} | options)


def your_call(**options):
    return uno_env.load_game("your_call", rounds=1, hand_size=2, deck=["6/0", "0/5", "2/3"], **options)
