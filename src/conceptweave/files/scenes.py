"""Reads sentences to train on or to score against."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from conceptweave.errors import ConceptweaveError, RequestError
from conceptweave.files.cells import cell_text, concepts_in
from conceptweave.files.requests import concepts_of, is_concepts_heading
from conceptweave.files.rows import TableHints, read_rows
from conceptweave.language.concepts import parse_concept
from conceptweave.language.scene import Scene
from conceptweave.reading.grids import heading_key, sure_of
from conceptweave.reading.lines import read_lines

_HEADINGS = ("scene", "target", "sentence", "sentences", "reference", "references", "text")
_TOPIC_MARK = "# "


def _sentences(cell: Any) -> tuple[str, ...]:
    sentences = cell if isinstance(cell, list) else [cell or ""]
    if not all(isinstance(sentence, str) for sentence in sentences):
        raise RequestError("its sentences must be text")
    return tuple(filter(str.strip, sentences))


def _scene(fields: dict[str, Any], topic: str) -> Scene:
    by_key = {heading_key(name): value for name, value in fields.items()}
    if not (found := [by_key[key] for key in _HEADINGS if key in by_key]):
        raise RequestError("it needs `scene`, a list of sentences, or `target`, one sentence")
    concepts = concepts_of(fields) if any(map(is_concepts_heading, by_key)) else []
    if (rejected := _sentences(by_key.get("rejected"))) and not concepts:
        raise RequestError("it has a `rejected` sentence, so it needs its concepts too")
    return Scene(
        tuple(map(parse_concept, concepts)),
        _sentences(found[0]),
        cell_text(by_key.get("topic", topic)),
        rejected,
    )


def _of_text(line: str) -> dict[str, str] | None:
    key = _TOPIC_MARK if line.startswith(_TOPIC_MARK) else "target"
    return {key: line.removeprefix(_TOPIC_MARK)} if line.strip() else None


def _scenes(path: Path) -> Iterator[Scene]:
    topic = ""
    for row in read_rows(path, is_heading=sure_of(_HEADINGS), of_text=_of_text, hints=TableHints()):
        try:
            if row.error:
                raise RequestError(row.error)
            if _TOPIC_MARK in row.fields:
                topic = row.fields[_TOPIC_MARK]
            else:
                yield _scene(row.fields, topic)
        except RequestError as error:
            raise ConceptweaveError(f"{path}, line {row.line}: {error}") from error


def _aligned(sets_path: Path, path: Path) -> list[Scene]:
    sets, sentences = ([line for _, line in read_lines(each)] for each in (sets_path, path))
    for lines in (sets, sentences):
        while lines and not lines[-1].strip():
            lines.pop()
    if len(sets) != len(sentences):
        raise ConceptweaveError(
            f"{sets_path} has {len(sets)} lines, but {path} has {len(sentences)}"
        )
    return [
        Scene(tuple(map(parse_concept, concepts_in(concepts))), (text,) if text.strip() else ())
        for concepts, text in zip(sets, sentences, strict=True)
    ]


def read_scenes(path: Path, concepts: Path | None = None) -> list[Scene]:
    """Rows of any format, or plain text with one sentence a line and any `# topic` lines.

    `concepts` has each line's concepts. CommonGen keeps such a file beside its `.tgt.txt`.
    """
    beside = path.with_name(path.name.replace(".tgt.", ".src_alpha."))
    concepts = concepts or (beside if beside != path and beside.is_file() else None)
    if not (scenes := _aligned(concepts, path) if concepts else list(_scenes(path))):
        raise ConceptweaveError(f"{path} is empty")
    return scenes


def by_concept_set(scenes: Sequence[Scene]) -> dict[int, Scene]:
    """Where each row has one sentence, those of one set together, under the first one's place."""
    if any(len(scene.sentences) > 1 or not scene.concepts for scene in scenes):
        return dict(enumerate(scenes))
    places: dict[tuple[str, ...], int] = {}
    merged: dict[int, Scene] = {}
    for i, scene in enumerate(scenes):
        place = places.setdefault(tuple(sorted(map(str, scene.concepts))), i)
        earlier = merged[place].sentences if place in merged else ()
        merged[place] = scene._replace(sentences=earlier + scene.sentences)
    return merged
