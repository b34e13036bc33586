"""A row's result, as JSON, as text and as the cells of a table."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from conceptweave.result import Result

FORMAT = 1
_FORMAT_FIELD = "conceptweave_format"


class Answer(NamedTuple):
    """A result as plain data. `diagrams` show its paths, if they were asked for."""

    result: dict[str, Any]
    diagrams: list[str]

    @classmethod
    def of(cls, result: Result, *, explain: bool = False) -> "Answer":
        return cls(result.to_dict(), list(map(str, result.paths or ["(no paths)"])) * explain)

    def as_object(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        """The input row's `fields`, and the result. A field in the result's way becomes input_*."""
        result = dict(self.result)
        result["concepts"] = result["concepts"] or fields.get("concepts", [])  # if it was refused
        clashes = () if _FORMAT_FIELD in fields else result.keys() - {"concepts"}
        kept = {f"input_{k}" if k in clashes else k: value for k, value in fields.items()}
        return {**kept, **result, _FORMAT_FIELD: FORMAT}

    def as_text(self, *, one_line: bool) -> str:
        """A cloze stands in for its sentence, with its key after a tab."""
        texts = [
            f"{cloze['text']}\t{', '.join(cloze['answers'])}"
            if (cloze := s.get("cloze"))
            else s["text"]
            for s in self.result["sentences"]
        ]
        lines = ["\t".join(texts)] if one_line else texts
        return "".join(f"{line}\n" for line in [*lines, *(f"  {d}" for d in self.diagrams)])

    def as_cells(self) -> dict[str, str | None]:
        cells: dict[str, str | None] = {"sentence": None}
        for number, sentence in enumerate(self.result["sentences"], 1):
            suffix = f"_{number}" if number > 1 else ""
            cells[f"sentence{suffix}"] = sentence["text"]
            if cloze := sentence.get("cloze"):
                cells[f"cloze{suffix}"] = cloze["text"]
                cells[f"answers{suffix}"] = ", ".join(cloze["answers"])
            if sentence["missing"]:
                cells[f"missing{suffix}"] = ", ".join(sentence["missing"])
        if self.diagrams:
            cells["paths"] = "; ".join(self.diagrams)
        if self.result["closest"]:
            cells["closest"] = self.result["closest"]
        return cells | {"error": self.result["error"]}
