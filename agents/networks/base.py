"""A network: a torch module, with its inputs and the games that it reads.

Torch is imported only where it is used, since a compiled network plays without it.
"""

import inspect
import math
import pkgutil
from collections.abc import Mapping
from contextlib import nullcontext
from itertools import pairwise
from operator import index
from typing import TYPE_CHECKING, Any, ClassVar

from agents.bots.importing import find
from agents.networks.encoders import Encoder, OwnFeatures, input_shape
from agents.networks.weights import Inputs, check_fit
from uno_env import Game, View
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError, brief

if TYPE_CHECKING:
    from torch import Tensor, nn

KINDS = {
    "cards": "agents.networks.cards.network:CardsNetwork",
    "lines": "agents.networks.lines:LinesNetwork",
    "mlp": "agents.networks.dense:MLPNetwork",
    "symmetric": "agents.networks.dense:SymmetricNetwork",
    "sb3": "agents.networks.dense:SB3Network",
}
"""The built-in networks. `auto` means the first that is made for the game's family."""

MASKED = -1e9
"""The logit of an illegal move."""
PLAY_BIAS = 2.0
"""A new network prefers to play a card, much as `random` does, so that its first games come to an end."""
ROW_BLOCK = 64

Architecture = dict[str, Any]
"""`kind`, and the arguments of its module."""


class Network:
    """As it stands, it runs any module on the observation or on an encoder's output. Each kind extends it."""

    module_class: ClassVar[str]
    family: ClassVar[str | None] = None
    """The family of games that it is made for. It plays no other."""
    takes: ClassVar[type[Encoder] | None] = Encoder
    """The sort of a user's inputs that it can read."""
    is_compiled = False
    """It runs in kernels, where no row's result depends on the rest of its batch."""

    def __init__(self, module: Any, game: Game, encoder: Encoder | None = None) -> None:
        self._module, self.game, self.encoder = module, game, encoder

    @property
    def module(self) -> "nn.Module":
        return self._module

    @property
    def memory_size(self) -> int:
        """Above 0, its module maps `(inputs, mask, memory)` to `(logits, value, memory)`."""
        size = getattr(self._module, "memory_size", 0)
        return size if size and len(inspect.signature(self._module.forward).parameters) > 2 else 0

    @classmethod
    def sizes(cls, width: int, depth: int) -> dict[str, Any]:
        """Its module's arguments, for these settings of a config."""
        return {"width": width, "depth": depth}

    @classmethod
    def further_inputs(cls, game: Game, asked: Mapping[str, Any]) -> dict[str, Any]:
        """Likewise for the inputs that a config asks for, as far as this kind and this game have them."""
        return {}

    @classmethod
    def named_inputs(cls, game: Game, architecture: Architecture) -> Inputs:
        """None are named if it reads the observation itself, which the game's version fixes."""
        return {}

    @classmethod
    def new_module(
        cls,
        game: Game,
        architecture: Architecture,
        encoder: Encoder | None = None,
        seed: int = 0,
        own: Any = None,
    ) -> "nn.Module":
        """On the CPU, with weights from `seed`. `own` is a user's class, or its name."""
        import torch

        name, shape = architecture["kind"], input_shape(game, encoder)
        cls.check_use(name, game, encoder)
        make = find(own) if isinstance(own, str) else own or pkgutil.resolve_name(cls.module_class)
        arguments = {key: value for key, value in architecture.items() if key != "kind"}
        try:
            if "input_shape" in inspect.signature(make).parameters:
                arguments["input_shape"] = shape if shape or own is None else (game.layout.size,)
            inspect.signature(make).bind(game, **arguments)
        except TypeError as error:
            raise InputError(f"cannot make network {name}: {error}") from None
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed % 2**63)
            module = make(game, **arguments)
        if not isinstance(module, torch.nn.Module) or not list(module.parameters()):
            raise InputError(f"network {name} must be a torch module with parameters")
        return module.eval()

    @classmethod
    def stored_module(
        cls,
        game: Game,
        architecture: Architecture,
        encoder: Encoder | None,
        tensors: dict[str, Any],
        own: Any,
    ) -> Any:
        if own is None:
            _check_size(architecture, tensors)
        module = cls.new_module(game, architecture, encoder, own=own)
        fill(module, tensors)
        return module

    @classmethod
    def check_use(cls, name: str, game: Game, encoder: Encoder | None) -> None:
        if cls.family not in (None, game.family):
            raise InputError(f"`{name}` is not made for {game.name}, which needs `kind: {best_kind(game)}`")
        if isinstance(encoder, OwnFeatures) and cls.takes is not OwnFeatures:
            raise InputError(f"`features` are for `cards` and `lines`, not for `{name}`")
        if encoder and type(encoder) is not cls.takes:
            raise InputError(
                f"`{name}` reads the plain observation; with an encoder use `mlp` or your own class"
            )

    def inputs(self, view: View) -> Array:
        return view.observation if self.encoder is None else self.encoder(view)

    def reads(self, game: Game) -> bool:
        """Whether this game's inputs and actions fit it, whatever it was trained for."""

        def form(game: Game) -> Any:
            fields = {name: field.shape for name, field in game.layout.items()}
            return game.family, game.action_count, input_shape(game, self.encoder) or fields

        return form(game) == form(self.game)

    def forward(self, inputs: "Tensor", action_mask: "Tensor", *memory: "Tensor") -> tuple["Tensor", ...]:
        """The logits and values for some `inputs(view)`, with their gradients."""
        return self.module(inputs, action_mask, *memory)

    def evaluate(self, *arrays: Array, bfloat16: bool = False) -> tuple[Array, ...]:
        """`forward` for numpy arrays, on whatever device the module lies."""
        import torch

        from agents.networks.transfers import from_device, to_device

        device, count = next(self.module.parameters()).device, len(arrays[0])
        tensors = to_device(arrays, device)
        if bfloat16 and device.type == "cpu" and (spare := -count % ROW_BLOCK):
            # In bfloat16 each new shape compiles its own matrix kernels, which takes longer than they run.
            tensors = [torch.cat([tensor, tensor[:1].expand(spare, *tensor.shape[1:])]) for tensor in tensors]
        with torch.no_grad(), torch.autocast(device.type, torch.bfloat16) if bfloat16 else nullcontext():
            logits, value, *memory = self.forward(*tensors)
        return from_device([output[:count].float() for output in (logits, value.reshape(-1), *memory)])


def kind_named(name: str) -> type[Network]:
    """A user's own class is a plain `Network`."""
    return pkgutil.resolve_name(KINDS[name]) if name in KINDS else Network


def is_sized_by_a_config(architecture: Architecture) -> bool:
    """Whether a config's `network` section can give this very network."""
    return (
        architecture.keys() - {"backs", "chains", "margins", "twins", "features"}
        == {"kind", "width", "depth"}
        and architecture["kind"] in KINDS
    )


def own_code(architecture: Architecture, encoder: str | None) -> dict[str, str]:
    """What `agents.load` must be told, to load it. `encoder` names its encoder or its features."""
    named = {"network": None if architecture["kind"] in KINDS else architecture["kind"]}
    named["features" if kind_named(architecture["kind"]).takes is OwnFeatures else "encoder"] = encoder
    return {key: name for key, name in named.items() if name}


def best_kind(game: Game) -> str:
    return next((name for name in KINDS if kind_named(name).family == game.family), "mlp")


def fill(module: "nn.Module", tensors: dict[str, Any]) -> None:
    import torch

    check_fit({name: tuple(tensor.shape) for name, tensor in module.state_dict().items()}, tensors)
    module.load_state_dict({name: torch.asarray(tensor, copy=True) for name, tensor in tensors.items()})


def _check_size(architecture: dict[str, Any], tensors: dict[str, Any]) -> None:
    """A small file must not make us build a huge network."""
    width, depth = architecture.get("width", 0), architecture.get("depth", 0)
    try:
        stacks = [
            architecture.get("pi", []),
            architecture.get("vf", []),
            [width] * min(depth, len(tensors) + 1),
        ]
        needed = sum(sum(map(math.prod, pairwise([1, *map(index, stack)]))) for stack in stacks)
    except TypeError:
        raise InputError(f"the sizes in {brief(architecture)} must be whole numbers") from None
    if min(size for stack in [[width or 1], *stacks] for size in stack) < 1:
        raise InputError(f"the sizes in {brief(architecture)} must be above 0")
    held = sum(math.prod(tensor.shape) for tensor in tensors.values())
    if needed > held or max(map(len, stacks)) > len(tensors):
        raise InputError(f"its tensors are too few for {brief(architecture)}")
