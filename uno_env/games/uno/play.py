"""A move, and all that follows from it."""

from uno_env.core import bits
from uno_env.core.common_rules import announce, is_legal, note_habit, team_of
from uno_env.core.kernels import inlined, kernel
from uno_env.core.structs import NOBODY, RUNNING, TRUNCATED
from uno_env.games.uno import deductions, legal, memory, moves, piles, sets
from uno_env.games.uno.cards import (
    COLOR_OF,
    COLORS,
    DARK,
    FACES,
    FLIP,
    NO_CARD,
    NO_COLOR,
    RANK_OF,
    REVERSE,
    SKIP,
    WILD,
    WILD_DRAW,
)
from uno_env.games.uno.options import RESTRICTED, UnoRules
from uno_env.games.uno.rounds import ask, end_blocked_round, end_round
from uno_env.games.uno.state import UnoState, can_draw, face_of, next_seat, top_face

FAILED_CHALLENGE_CARDS = 2
CAUGHT_CARDS = 2
ILLEGAL_MOVE_CARDS = 2
MAX_PENALTY = 255


@kernel
def play_move(game: UnoState, rules: UnoRules, action: int) -> None:
    game.moves += 1
    if is_legal(game, moves.CHALLENGE):
        note_habit(game, game.turn, moves.CHALLENGES, action == moves.CHALLENGE)
    if not is_legal(game, action):
        piles.draw_cards(game, rules, game.turn, ILLEGAL_MOVE_CARDS)
    elif action < moves.NAME_COLOR:
        play_card(game, rules, action)
    elif action == moves.DRAW:
        draw(game, rules)
    elif action == moves.PASS:
        decline(game, rules)
    elif action == moves.ACCEPT:
        announce(game, game.turn, moves.ACCEPTED, 0, 0)
        suffer_penalty(game, rules, game.turn)
    elif action == moves.CHALLENGE:
        resolve_challenge(game, rules)
    elif action == moves.UNO:
        announce(game, game.turn, moves.CALLED, 0, 0)
        offer_jump_in(game, rules)
    elif action == moves.CATCH:
        announce(game, game.turn, moves.CAUGHT, game.last_player, 0)
        piles.draw_cards(game, rules, game.last_player, CAUGHT_CARDS)
        offer_jump_in(game, rules)
    elif action >= moves.SWAP:
        swap(game, rules, action - moves.SWAP + 1)
    else:
        name_color(game, rules, action - moves.NAME_COLOR)
    if game.status == RUNNING and game.moves >= rules.max_moves:
        game.status = TRUNCATED
    legal.list_legal_moves(game, rules)


@kernel
def pass_turn(game: UnoState, rules: UnoRules, seat: int) -> None:
    """The seat after this one takes an ordinary turn."""
    ask(game, next_seat(game, rules, seat), moves.ASK_TURN)


@inlined
def draw(game: UnoState, rules: UnoRules) -> None:
    seat, count = game.turn, 0
    memory.note_draw(game, seat)
    if rules.must_play:
        deductions.note_nothing_to_play(game, rules, seat)
    while True:
        card = piles.draw_card(game, rules, seat)
        count += 1
        can_play = legal.plays_of_card(game, rules, card) != 0
        if can_play or not rules.draw_until_playable or not can_draw(game, rules):
            break
    if rules.draw_until_playable:
        deductions.note_drawing_until_playable(game, rules, seat, count)
    memory.note_new_cards(game, seat, count)
    announce(game, seat, moves.DREW, count, game.side * COLORS + game.color)
    if can_play:
        game.drawn = card
        game.asked = moves.ASK_DRAWN
    else:
        pass_turn(game, rules, seat)


@kernel
def decline(game: UnoState, rules: UnoRules) -> None:
    """`pass`. Keeping a drawn card and not jumping in are private, so they leave no trace."""
    if game.asked == moves.ASK_DRAWN:
        game.drawn = NO_CARD
        pass_turn(game, rules, game.turn)
    elif game.asked == moves.ASK_JUMP_IN:
        take_effect(game, rules)
    else:
        announce(game, game.turn, moves.PASSED, 0, 0)
        if game.asked == moves.ASK_TURN:
            pass_with_no_move(game, rules)
        else:
            offer_catch(game, rules)


@kernel
def pass_with_no_move(game: UnoState, rules: UnoRules) -> None:
    """The seat can neither play nor draw. When that holds for every seat in a row, the round is blocked."""
    deductions.note_nothing_to_play(game, rules, game.turn)
    game.passes += 1
    if game.passes < rules.players:
        pass_turn(game, rules, game.turn)
    else:
        end_blocked_round(game, rules)


@inlined
def place_to_play(game: UnoState, rules: UnoRules, face: int) -> int:
    """Where in the hand the card is: the very copy that was drawn, or else the one held longest."""
    if game.drawn != NO_CARD:
        return piles.place_in_hand(game, game.turn, game.drawn, game.drawn)
    copies = rules.copies[game.side, face]
    place = piles.place_in_hand(game, game.turn, copies[0], copies[1])
    return place if face < WILD else min(place, piles.place_in_hand(game, game.turn, copies[2], copies[3]))


@inlined
def play_card(game: UnoState, rules: UnoRules, action: int) -> None:
    seat = game.turn
    if action < moves.PLAY_WILD:
        face, color = action, COLOR_OF[action]
    else:
        face, color = WILD if action < moves.PLAY_WILD_DRAW else WILD_DRAW, action % COLORS
        game.named[seat] = color
    if face == WILD_DRAW:
        game.color_before = game.color
        game.bluffed = legal.holds_color(game, seat)
        note_habit(game, seat, moves.BLUFFS, game.bluffed)
        if rules.wild_draw == RESTRICTED:
            deductions.rule_out(game, seat, 0, game.hand_size[seat], deductions.OF_COLOR[game.color])

    place = place_to_play(game, rules, face)
    if bits.has(game.deduced, seat):
        deductions.note_play(game, rules, seat, place)
    piles.discard(game, rules, game.hand[seat, place])
    piles.remove_from_hand(game, rules, seat, place)
    game.color, game.last_player, game.passes = color, seat, 0
    announce(game, seat, moves.PLAYED, game.side * FACES + face, game.side * COLORS + color)
    if game.drawn == NO_CARD:
        memory.note_turn(game, seat)
    else:
        memory.note_new_cards(game, seat, -1)
        game.drawn = NO_CARD

    if game.hand_size[seat] == 0:
        go_out(game, rules, face)
    elif rules.manual_call and game.hand_size[seat] == 1:
        game.asked = moves.ASK_UNO
    else:
        offer_jump_in(game, rules)


@kernel
def go_out(game: UnoState, rules: UnoRules, face: int) -> None:
    """A last card still makes the next seat draw, or flips. It has no other effect."""
    if legal.makes_draw(face):
        add_to_penalty(game, rules, face)
        take_penalty(game, rules, next_seat(game, rules, game.last_player))
    elif RANK_OF[face] == FLIP:
        piles.flip_table(game, rules)
    announce(game, game.last_player, moves.WENT_OUT, 0, 0)
    end_round(game, rules, game.last_player, team_of(rules, game.last_player))


@kernel
def offer_catch(game: UnoState, rules: UnoRules) -> None:
    """After a missed call, each opponent in order of play is asked, until one catches."""
    seat = next_seat(game, rules, game.turn)
    while seat != game.last_player and bits.has(team_of(rules, game.last_player), seat):
        seat = next_seat(game, rules, seat)
    if seat == game.last_player:
        offer_jump_in(game, rules)
    else:
        ask(game, seat, moves.ASK_CATCH)


@inlined
def offer_jump_in(game: UnoState, rules: UnoRules) -> None:
    face = top_face(game, rules)
    if legal.can_jump_on(rules, face):
        for seat in range(rules.players):
            if sets.plays(game.held[seat]) & sets.PLAYS_OF_FACE[face]:
                ask(game, seat, moves.ASK_JUMP_IN)
                return
    take_effect(game, rules)


@kernel
def take_effect(game: UnoState, rules: UnoRules) -> None:
    player, face = game.last_player, top_face(game, rules)
    rank, following = RANK_OF[face], next_seat(game, rules, player)
    if rank < SKIP and not rules.seven_zero:
        ask(game, following, moves.ASK_TURN)
    elif legal.makes_draw(face):
        add_to_penalty(game, rules, face)
        if legal.can_stack(game, rules, face) or legal.can_challenge(rules, face):
            ask(game, following, moves.ASK_ANSWER)
        else:
            suffer_penalty(game, rules, following)
    elif rank == SKIP:
        skips_everyone = game.side == DARK
        ask(game, player if skips_everyone else next_seat(game, rules, following), moves.ASK_TURN)
    elif rank == REVERSE:
        game.direction = -game.direction
        ask(game, player if rules.players == 2 else next_seat(game, rules, player), moves.ASK_TURN)
    elif rank == FLIP:
        piles.flip_table(game, rules)
        if game.color == NO_COLOR:
            ask(game, player, moves.ASK_COLOR)
        else:
            ask(game, following, moves.ASK_TURN)
    elif rank == 7:
        ask(game, player, moves.ASK_SWAP)
    else:
        if rank == 0:
            piles.rotate_hands(game, rules)
            memory.see_table(game, rules)
            announce(game, player, moves.ROTATED, 0, 0)
        ask(game, following, moves.ASK_TURN)


@kernel
def add_to_penalty(game: UnoState, rules: UnoRules, face: int) -> None:
    count = rules.wild_draw_count[game.side] if face == WILD_DRAW else rules.draw_count[game.side]
    game.penalty = min(game.penalty + count, MAX_PENALTY)


@kernel
def take_penalty(game: UnoState, rules: UnoRules, seat: int) -> None:
    """The seat draws the sum, or for `wild_draw_color` until it gets the named colour."""
    if legal.draws_to_color(game, top_face(game, rules)):
        count, color = 0, NO_COLOR
        while color != game.color and can_draw(game, rules):
            color = COLOR_OF[face_of(game, rules, piles.draw_card(game, rules, seat))]
            count += 1
        named = deductions.OF_COLOR[game.color]
        deductions.note_drawing_until(game, rules, seat, count, named, named)
        piles.note_penalty(game, seat, count)
    else:
        piles.draw_cards(game, rules, seat, game.penalty)
    game.penalty, game.color_before, game.bluffed = 0, NO_COLOR, False


@kernel
def suffer_penalty(game: UnoState, rules: UnoRules, seat: int) -> None:
    take_penalty(game, rules, seat)
    pass_turn(game, rules, seat)


@kernel
def resolve_challenge(game: UnoState, rules: UnoRules) -> None:
    """A guilty player takes the penalty; against an innocent one, the challenger takes it and two more."""
    challenger = game.turn
    announce(game, challenger, moves.CHALLENGED, game.bluffed, game.last_player)
    deductions.note_verdict(game)
    memory.show_hand(game, rules, game.last_player, challenger)
    if game.bluffed:
        take_penalty(game, rules, game.last_player)
        ask(game, challenger, moves.ASK_TURN)
    else:
        suffer_penalty(game, rules, challenger)
        piles.draw_cards(game, rules, challenger, FAILED_CHALLENGE_CARDS)


@kernel
def swap(game: UnoState, rules: UnoRules, steps: int) -> None:
    other = (game.turn + steps * game.direction) % rules.players
    piles.exchange_hands(game, game.turn, other)
    memory.see_table(game, rules)
    announce(game, game.turn, moves.SWAPPED, other, 0)
    pass_turn(game, rules, game.turn)


@kernel
def name_color(game: UnoState, rules: UnoRules, color: int) -> None:
    """On a first card the seat then takes its turn. After its own flip, the next seat does."""
    game.color = game.named[game.turn] = color
    announce(game, game.turn, moves.NAMED, 0, game.side * COLORS + color)
    if game.last_player == NOBODY:
        game.asked = moves.ASK_TURN
    else:
        pass_turn(game, rules, game.turn)
