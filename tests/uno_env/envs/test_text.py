import gymnasium
import pytest
from hypothesis import given

from tests.strategies import any_game, examples

POSITION = {"hands": [["red 1", "blue 5"], ["green 7", "green 8"]], "discard_pile": ["red 3"]}


def make(name="classic", **settings):
    return gymnasium.make(f"uno_env:uno/{name}-v0", **{"text": True} | settings)


@examples(15)
@given(any_game)
def test_replies_play_the_game_that_their_actions_play(game):
    words, numbers = (make(game.name, text=text, **game.options) for text in (True, False))
    prompt, _ = words.reset(seed=3)
    numbers.reset(seed=3)
    for _ in range(30):
        assert prompt == numbers.unwrapped.view().table().prompt() and prompt in words.observation_space
        move, action = next(iter(numbers.unwrapped.legal_moves().items()), ("anything", 0))
        prompt, *outcome, _ = words.step(f"Let me think… 🤔\nMove: {move}")
        assert outcome == list(numbers.step(action)[1:4])
        if any(outcome[1:]):
            assert prompt.endswith("You have no move to make.")
            break


@pytest.mark.parametrize("reply", ["No idea.", "Move: play blue 5", "", None])
def test_a_reply_without_a_legal_move_follows_on_illegal(reply, capsys):
    def answered(**options):
        env = make(**options)
        env.reset(seed=0, options={"position": POSITION})
        return env.step(reply)[1:3], env.unwrapped.view().table()

    assert answered()[0] == (-1, True) and "a reply gave no legal move" in capsys.readouterr().err
    outcome, table = answered(on_illegal="penalty")
    assert outcome == (0, False) and len(table.hand) > 2
    with pytest.raises(ValueError, match="gives no legal move"):
        answered(on_illegal="raise")


def test_a_number_is_no_reply():
    env = make()
    env.reset(seed=0)
    with pytest.raises(ValueError, match="an action is a reply"):
        env.step(3)


def test_the_vector_env_speaks_too_and_reads_nothing_as_a_game_restarts():
    envs = gymnasium.make_vec("uno_env:uno/casual-v0", 4, text=True, hand_size=2, on_illegal="raise")
    prompts, _ = envs.reset(seed=0)
    ends = 0
    for _ in range(80):
        assert prompts in envs.observation_space
        replies = [next(iter(envs.view().legal_moves(i)), "") for i in range(4)]
        prompts, _, terminated, _, _ = envs.step(replies)
        ends += terminated.sum()
    assert ends > 4
    with pytest.raises(ValueError, match="a list of 4 replies"):
        envs.step("draw")
