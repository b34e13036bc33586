"""Options that several commands share."""

from typing import Annotated, Any

import typer

from conceptweave.search.settings import Effort

CONCEPTS_HELP = "Words or quoted phrases, each with an optional tag: _N, _V, _ADJ or _ADV."
GraphOption = Annotated[
    str,
    typer.Option(
        help="embedded, conceptnet (a 498 MB download), none, an index, triples or a dump."
    ),
]
ModelOption = Annotated[
    str,
    typer.Option(
        help="small, medium, large, a bundle or a Hugging Face name; by default, the effort's."
    ),
]
DeviceOption = Annotated[str, typer.Option(help="cpu; with PyTorch, cuda, mps or cpu-fp32.")]
EffortOption = Annotated[Effort, typer.Option(help="Speed against quality.")]


def flag(name: str, description: str) -> Any:
    return typer.Option(name, help=description)
