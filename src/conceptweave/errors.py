"""The errors that users can cause. Each message names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import get_args


class ConceptweaveError(Exception):
    """A file, model, graph or device cannot be used."""


class RequestError(ConceptweaveError, ValueError):
    """A request is malformed, contradicts itself or is past a limit."""


def check_choice(name: str, value: object, choices: object) -> None:
    """`choices` is a `Literal` type."""
    if value not in (allowed := get_args(choices)):
        raise ConceptweaveError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import into the advice to install `extra`."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ConceptweaveError(
            f"{purpose} needs {error.name}, which comes with the `{extra}` extra: "
            f"in conceptweave's folder, run pip install '.[{extra}]'"
        ) from error
