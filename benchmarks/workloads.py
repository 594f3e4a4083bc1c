"""The work of our peers, for the speed benchmark."""

import random
from typing import Any

import uno_env
from benchmarks import engine_process
from benchmarks.edited_engine import EditedEngine
from benchmarks.timing import Work


def engine_without_options() -> Work:
    """A batch of `classic` on a copy of the engine whose kernels have each option's default as a constant."""
    defaults = uno_env.load_game("classic").rules[0]
    options = "teams|points_reward|target_score|first_card_acts|must_play|draw_until_playable|wild_draw"
    reading = rf"rules\.({options}|manual_call|stacking|mixed_stacking|wild_finish|reshuffle|seven_zero|jump_in)\b(?! = )"
    engine = EditedEngine([("games/uno/*.py", reading, lambda found: repr(defaults[found[1]].item()))])
    return lambda: round(engine.rate("classic") * engine_process.SECONDS)


def rlcard_steps() -> Work:
    import rlcard

    env, rng = rlcard.make("uno", config={"seed": 0}), random.Random(0)

    def work() -> int:
        moves, (state, _) = 0, env.reset()
        while not env.is_over():
            state, _ = env.step(rng.choice(list(state["legal_actions"])))
            moves += 1
        return moves

    return work


def rlcard_tournament(against_itself: bool = False) -> Work:
    """The games of its rule agent, against its random agent or itself."""
    import rlcard
    from rlcard.agents.random_agent import RandomAgent
    from rlcard.models.uno_rule_models import UNORuleAgentV1
    from rlcard.utils import tournament as their_tournament

    env = rlcard.make("uno", config={"seed": 0})
    env.set_agents([UNORuleAgentV1(), UNORuleAgentV1() if against_itself else RandomAgent(env.num_actions)])

    def work() -> int:
        their_tournament(env, 20)
        return 20

    return work


def _crazy_eights() -> Any:
    import pyspiel

    return pyspiel.load_game("crazy_eights", {"players": 2, "use_special_cards": True, "reshuffle": True})


def openspiel_from_python() -> Work:
    game, rng = _crazy_eights(), random.Random(0)

    def work() -> int:
        moves, state = 0, game.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                state.observation_tensor()
                moves += 1
            state.apply_action(rng.choice(state.legal_actions()))
        return moves

    return work


def openspiel_rollouts() -> Work:
    """A search of two simulations runs its C++ roll-outs twice. Their mean length comes from its own bots."""
    import pyspiel

    game, rng, rollouts = _crazy_eights(), random.Random(0), 200
    dealt, bots = game.new_initial_state(), [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(2)]
    while dealt.is_chance_node():
        dealt.apply_action(rng.choice(dealt.legal_actions()))
    moves = 0
    for seed in range(5000):
        pyspiel.evaluate_bots(state := dealt.clone(), bots, seed)
        moves += sum(step.player >= 0 for step in state.full_history())
    search = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(rollouts, 0), 1.0, 2, 100, False, 0, False)

    def work() -> int:
        search.step(dealt)
        return round(2 * rollouts * moves / 5000)

    return work
