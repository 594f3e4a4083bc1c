"""The table of built-in networks. It names their classes, since importing one brings torch."""

CARDS = "cards"
ARCHITECTURES = {
    CARDS: "agents.networks.cards.module:Cards",
    "symmetric": "agents.networks.architectures:Symmetric",
    "mlp": "agents.networks.architectures:MLP",
    "sb3": "agents.networks.sb3_mlp:SB3MLP",
}
