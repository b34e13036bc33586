"""The networks, defined once in PyTorch. Needs the `train` extra."""
