"""Reads sentences to train on or to score against."""

from pathlib import Path
from typing import Any

from conceptweave.errors import ConceptweaveError, RequestError
from conceptweave.files.rows import is_json, parse_object, read_lines
from conceptweave.language.concepts import parse_concept
from conceptweave.language.scene import Scene
from conceptweave.request import concepts_of


def _scene(row: dict[str, Any]) -> Scene:
    concepts = concepts_of(row) or []
    sentences = row.get("scene", row.get("target"))
    if isinstance(sentences, str):
        sentences = [sentences]
    if not isinstance(sentences, list) or not all(isinstance(s, str) for s in sentences):
        raise RequestError("it needs `scene`, a list of sentences, or `target`, one sentence")
    if not isinstance(concepts, list):
        raise RequestError("`concepts` must be a list")
    return Scene(tuple(map(parse_concept, concepts)), tuple(s for s in sentences if s.strip()))


def read_scenes(path: Path) -> list[Scene]:
    """CommonGen's JSON Lines, or plain text with one sentence a line."""
    lines = [(number, line) for number, line in read_lines(path) if line.strip()]
    if not lines:
        raise ConceptweaveError(f"{path} is empty")
    if not is_json(path, lines[0][1]):
        return [Scene((), (line,)) for _, line in lines]
    scenes = []
    for number, line in lines:
        try:
            scenes.append(_scene(parse_object(line)))
        except RequestError as error:
            raise ConceptweaveError(f"{path}, line {number}: {error}") from error
    return scenes
