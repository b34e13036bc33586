"""A recipe: which models to train, how, and which rows to make of them."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from conceptweave.errors import ConceptweaveError, check_choice
from conceptweave.knowledge.method import Method
from conceptweave.search.settings import Decoder
from conceptweave.training.settings import TrainingSettings

BEST = "best"
_FOLDER = Path(__file__).parent / "recipes"
_NAMES = ("two-cores", "paper")


@dataclass(frozen=True, slots=True)
class Stage:
    """A training run, on at most `sentences` examples."""

    settings: TrainingSettings
    epochs: int
    sentences: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    name: str
    model: str
    decoding: Decoder = "beam"
    table: int = 1
    against: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    """Each model is trained by `each`, from the result of `shared` if there is one."""

    base: str
    shared: Stage | None
    each: Stage
    models: dict[str, Method]
    rows: list[Row]
    examples: list[list[str]]


def _stage(*, epochs: int = 1, sentences: int | None = None, **settings: Any) -> Stage:
    return Stage(TrainingSettings(graphless_share=0, **settings), epochs, sentences)


def _recipe(fields: dict[str, Any]) -> Recipe:
    recipe = Recipe(
        base=fields["base"],
        shared=_stage(**fields["shared"]) if "shared" in fields else None,
        each=_stage(**fields["each"]),
        models={name: Method(**method) for name, method in fields["models"].items()},
        rows=[Row(**row) for row in fields["rows"]],
        examples=fields["examples"],
    )
    plain: set[str] = set()
    for row in recipe.rows:
        check_choice("decoding", row.decoding, Decoder)
        if row.model not in recipe.models and not (row.model == BEST and plain):
            raise ValueError(f"the row {row.name!r} names the unknown model {row.model!r}")
        if row.decoding == "beam":
            plain |= {row.model, BEST}
    if unknown := {model for row in recipe.rows for model in row.against} - plain:
        raise ValueError(f"no row decodes {unknown.pop()!r} by plain beam search, to compare with")
    return recipe


def read_recipe(name: str) -> Recipe:
    """A shipped recipe or a TOML file. Unless it has rows of its own, it gets the paper's."""
    path = _FOLDER / f"{name}.toml" if name in _NAMES else Path(name)
    if not path.is_file():
        raise ConceptweaveError(f"there is no recipe {name!r}: give {', '.join(_NAMES)} or a file")
    try:
        rows, own = (tomllib.loads(p.read_text("utf-8-sig")) for p in (_FOLDER / "rows.toml", path))
        return _recipe(rows | own)
    except KeyError as error:
        raise ConceptweaveError(f"the recipe {path} lacks {error}") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise ConceptweaveError(f"the recipe {path} is not valid: {error}") from error
