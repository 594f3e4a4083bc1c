"""Pictures of a table. A game describes a scene, and this package arranges and draws it."""
