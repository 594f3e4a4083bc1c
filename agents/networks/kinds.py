"""The table of built-in networks. It names their classes, since importing one brings torch."""

CARDS, LINES = "cards", "lines"
ARCHITECTURES = {
    CARDS: "agents.networks.cards.module:Cards",
    LINES: "agents.networks.lines.module:Lines",
    "symmetric": "agents.networks.architectures:Symmetric",
    "mlp": "agents.networks.architectures:MLP",
    "sb3": "agents.networks.sb3_mlp:SB3MLP",
}
