"""Scripted Your Call. Picks, plays and calls are all mixed, since a fixed habit can be punished."""

import math

from uno_env.core import chance
from uno_env.core.kernels import entry_point, kernel
from uno_env.core.masks import list_actions
from uno_env.core.structs import Array
from uno_env.games.your_call import layout, moves
from uno_env.games.your_call.cards import DOUBLE, MAX_NUMBER, SIDE, STRIKE, SWITCH_COMMANDER, SWITCH_OWN, UP
from uno_env.games.your_call.layout import PLACE_WIDTH
from uno_env.games.your_call.options import YourCallRules

# What outcomes are usually worth, as shares of the deck's highest number.
SWITCH_WORTH, DOUBLE_WORTH, STRIKE_COST, OUT_COST = 0.8, 0.4, 0.3, 3.0
PICK_NOISE, PLAY_NOISE, CALL_NOISE = 0.05, 0.15, 0.15
LEAST_CALL_SHARE = 0.25


@entry_point
def choose_all(
    rules: Array, observations: Array, masks: Array, keys: Array, legal: Array, actions: Array
) -> None:
    unit = highest_number(rules[0])
    for i in range(len(actions)):
        actions[i] = choose(rules[0], observations[i], masks[i], keys[i], unit, legal)


@entry_point
def rate_all(rules: Array, observations: Array, masks: Array, worths: Array, noises: Array) -> None:
    """What `choose` weighs, in the games where it mixes."""
    unit, first_call = highest_number(rules[0]), rules[0].first_call
    for i in range(len(masks)):
        if masks[i, first_call]:
            worths[i, first_call + UP] = chance_of_up(rules[0], observations[i], unit)
            noises[i, first_call + UP] = 1
            worths[i, first_call + SIDE] = 1
        for action in range(first_call):
            if masks[i, action]:
                worths[i, action], noises[i, action] = rate(rules[0], observations[i], action, unit)


@kernel
def highest_number(rules: YourCallRules) -> int:
    highest = 1
    for card in range(rules.cards):
        for way in (UP, SIDE):
            if rules.outcome[card, way] <= MAX_NUMBER:
                highest = max(highest, rules.outcome[card, way])
    return highest


@kernel
def choose(rules: YourCallRules, seen: Array, mask: Array, key: int, unit: int, legal: Array) -> int:
    if seen[rules.at.asked + moves.ASK_CALL]:
        return rules.first_call + (UP if chance.fraction(key) < chance_of_up(rules, seen, unit) else SIDE)
    choice, best = 0, -1e9
    for action in legal[: list_actions(mask, legal)]:
        worth, noise = rate(rules, seen, action, unit)
        worth += noise * chance.fraction(chance.mix(key, action))
        if worth > best:
            choice, best = action, worth
    return choice


@kernel
def rate(rules: YourCallRules, seen: Array, action: int, unit: int) -> tuple[float, float]:
    """The worth of a pick, a play or a switch, and the most that noise adds to it."""
    if action < rules.first_play:
        return worth_of_pick(rules, seen, action, unit), 4 * PICK_NOISE
    if action < rules.first_call:
        return urge_to_play(rules, seen, action - rules.first_play, unit), 4 * PLAY_NOISE
    if seen[rules.at.asked + moves.ASK_SWITCH_OWN]:
        return gain_from_turning(rules, seen, 0, action - rules.first_switch, unit), 0.0
    row = marked_seat(rules, seen, rules.at.commander)
    return -gain_from_turning(rules, seen, row, action - rules.first_switch, unit), 0.0


@kernel
def marked_seat(rules: YourCallRules, seen: Array, start: int) -> int:
    for row in range(rules.players):
        if seen[start + row]:
            return row
    return 0


@kernel
def has_outcome(rules: YourCallRules, card: int, outcome: int) -> bool:
    return rules.outcome[card, UP] == outcome or rules.outcome[card, SIDE] == outcome


@kernel
def strikes_to_spare(rules: YourCallRules, seen: Array, row: int) -> int:
    return rules.strikes - 1 - seen[rules.at.strikes + row]


@kernel
def worth_of_outcome(rules: YourCallRules, seen: Array, row: int, outcome: int, unit: int) -> float:
    if outcome == STRIKE:
        return -STRIKE_COST if strikes_to_spare(rules, seen, row) > 0 else -OUT_COST
    if outcome == DOUBLE:
        return DOUBLE_WORTH
    return SWITCH_WORTH if outcome >= SWITCH_OWN else outcome / unit


@kernel
def worth_of_pick(rules: YourCallRules, seen: Array, card: int, unit: int) -> float:
    """It takes as many cards with a strike as it could survive if every one showed."""
    risky = 0
    for held in range(rules.cards):
        risky += seen[rules.at.hand + held] * has_outcome(rules, held, STRIKE)
    worth = 0.0
    for way in (UP, SIDE):
        if rules.outcome[card, way] != STRIKE:
            worth += worth_of_outcome(rules, seen, 0, rules.outcome[card, way], unit) / 2
        elif risky >= strikes_to_spare(rules, seen, 0):
            worth -= OUT_COST / 2
    return worth


@kernel
def place_start(rules: YourCallRules, row: int, place: int) -> int:
    return rules.at.lines + (row * rules.hand_size + place) * PLACE_WIDTH


@kernel
def line_size(rules: YourCallRules, seen: Array, row: int) -> int:
    size = 0
    while size < rules.hand_size and seen[rules.at.line_cards + row * rules.hand_size + size]:
        size += 1
    return size


@kernel
def gain_from_turning(rules: YourCallRules, seen: Array, row: int, place: int, unit: int) -> float:
    """For the owner of the line."""
    now = place_start(rules, row, place)
    then = now + layout.OTHER
    points = float(seen[then + layout.NUMBER]) - float(seen[now + layout.NUMBER])
    if place + 1 < rules.hand_size and seen[now + PLACE_WIDTH + layout.IS_DOUBLE]:
        points *= 2
    if place:
        doubles = float(seen[then + layout.IS_DOUBLE]) - float(seen[now + layout.IS_DOUBLE])
        points += doubles * seen[now - PLACE_WIDTH + layout.NUMBER]
    gain = points / unit
    if seen[then + layout.IS_STRIKE] > seen[now + layout.IS_STRIKE]:
        gain += worth_of_outcome(rules, seen, row, STRIKE, unit)
    elif seen[then + layout.IS_STRIKE] < seen[now + layout.IS_STRIKE]:
        gain += STRIKE_COST
    return gain


@kernel
def best_switch(rules: YourCallRules, seen: Array, row: int, unit: int) -> float:
    """What the observer would gain from a switch in this line now."""
    best = 0.0
    for place in range(line_size(rules, seen, row)):
        if seen[place_start(rules, row, place) + layout.CAN_TURN]:
            gain = gain_from_turning(rules, seen, row, place, unit)
            best = max(best, -gain if row else gain)
    return best


@kernel
def urge_to_play(rules: YourCallRules, seen: Array, card: int, unit: int) -> float:
    """Abilities wait until they have something to work on. Strikes go early, to be turned away later."""
    if has_outcome(rules, card, SWITCH_OWN):
        return best_switch(rules, seen, 0, unit) - 1.5 * SWITCH_WORTH
    if has_outcome(rules, card, SWITCH_COMMANDER):
        return (
            best_switch(rules, seen, marked_seat(rules, seen, rules.at.commander), unit) - 1.5 * SWITCH_WORTH
        )
    if has_outcome(rules, card, DOUBLE):
        size = line_size(rules, seen, 0)
        before = seen[place_start(rules, 0, size - 1) + layout.NUMBER] / unit if size else 0.0
        return 2 * (before - DOUBLE_WORTH)
    return 0.2 if has_outcome(rules, card, STRIKE) else 0.0


@kernel
def chance_of_up(rules: YourCallRules, seen: Array, unit: int) -> float:
    """Lean to the call that is worse for the deck as a whole.

    It does not count the cards already played: the player chose its hand, and could steer such a count.
    """
    row = marked_seat(rules, seen, rules.at.player)
    lean, cards = 0.0, 0
    for card in range(rules.cards):
        if strikes_to_spare(rules, seen, row) > 0 or not has_outcome(rules, card, STRIKE):
            up = worth_of_outcome(rules, seen, row, rules.outcome[card, UP], unit)
            lean += rules.copies[card] * (
                worth_of_outcome(rules, seen, row, rules.outcome[card, SIDE], unit) - up
            )
            cards += rules.copies[card]
    share = 1 / (1 + math.exp(-lean / max(cards, 1) / CALL_NOISE))
    return min(max(share, LEAST_CALL_SHARE), 1 - LEAST_CALL_SHARE)
