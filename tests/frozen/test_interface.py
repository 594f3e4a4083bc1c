"""Every line of interface.txt holds in every later release. Lines are added, and never changed or removed."""

import ast

import pytest

from tests.frozen import interface

FROZEN = interface.FILE.read_text().splitlines()


def _parameters(line):
    """Those that can be given by place, and those by name alone, each with its default."""
    arguments = ast.parse(f"def f({line.partition('(')[2]}: pass").body[0].args
    ordered = [argument.arg for argument in (*arguments.posonlyargs, *arguments.args)]
    defaults = [None] * (len(ordered) - len(arguments.defaults)) + list(map(ast.unparse, arguments.defaults))
    named = {
        a.arg: d and ast.unparse(d) for a, d in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    }
    return list(zip(ordered, defaults, strict=True)), named | ({"**": "{}"} if arguments.kwarg else {})


def keeps(new, old):
    """Whether every call that `old` took means the same to `new`."""
    if new == old or "(" not in old or new.partition("(")[0] != old.partition("(")[0]:
        return new == old
    (ordered, named), (old_ordered, old_named) = _parameters(new), _parameters(old)
    rest = dict(ordered[len(old_ordered) :]) | named
    optional = all(default is not None for name, default in rest.items() if name not in old_named)
    return ordered[: len(old_ordered)] == old_ordered and old_named.items() <= rest.items() and optional


@pytest.mark.parametrize(
    ("new", "kept"),
    [
        ("f(a, b=1, d=0, *, c=2)", True),
        ("f(b=1, a=0, *, c=2)", False),
        ("f(a, b=3, *, c=2)", False),
        ("f(a, b=1, *, c=2, d)", False),
        ("f(a, b=1)", False),
    ],
)
def test_only_optional_arguments_can_be_added(new, kept):
    assert keeps(new, "f(a, b=1, *, c=2)") == kept


def test_every_public_name_is_kept_and_none_is_new_by_accident():
    now = list(interface.names())
    assert not [
        old for old in FROZEN if not old.startswith("flag ") and not any(keeps(new, old) for new in now)
    ]
    assert set(now) <= set(FROZEN), "if these are meant to be public: python -m tests.frozen.interface"


@pytest.mark.parametrize("command", interface.COMMANDS)
def test_every_flag_is_kept_and_has_help(command):
    helps = interface.helps(command)
    assert set(helps) == {line.split()[2] for line in FROZEN if line.startswith(f"flag {command} ")}
    assert [flag for flag, text in helps.items() if not text] == []
