"""Options that several commands share."""

from typing import Annotated

import typer

CONCEPTS_HELP = "Words or quoted phrases, each with an optional tag: _N, _V, _ADJ or _ADV."
GraphOption = Annotated[
    str, typer.Option(help="embedded, conceptnet (a 498 MB download), none, an index or a dump.")
]
ModelOption = Annotated[str, typer.Option(help="default, or a bundle made by `train`.")]
DeviceOption = Annotated[str, typer.Option(help="cpu; with PyTorch, cuda, mps or cpu-fp32.")]
