"""The paper's four tables, and the differences between their rows, in Markdown."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

TITLES = {
    "bleu1": "BLEU-1", "bleu2": "BLEU-2", "bleu3": "BLEU-3", "bleu4": "BLEU-4",
    "rouge_l": "ROUGE-L", "rouge2": "ROUGE-2", "meteor": "METEOR", "cider": "CIDEr",
    "spice": "SPICE", "missing_concepts": "Missing concepts", "mismatching_pos": "Mismatching POS",
    "repeats": "Repeats",
}  # fmt: skip
_QUALITY, _CONSTRAINTS = list(TITLES)[:-3], list(TITLES)[-3:]
Rows = Sequence[Mapping[str, Any]]


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (
        " | ".join(c.replace("|", "\\|") for c in cells)
        for cells in (header, ["---"] * len(header), *rows)
    )
    return f"## {title}\n\n" + "".join(f"| {line} |\n" for line in lines)


def _scores(title: str, rows: Rows, metrics: Sequence[str]) -> str:
    shown = [metric for metric in metrics if all(metric in row for row in rows)]
    cells = ([row["name"], *(f"{row[metric]:.2f}" for metric in shown)] for row in rows)
    return _table(title, ["System", *(TITLES[metric] for metric in shown)], cells)


def _difference(found: Mapping[str, float]) -> str:
    text = f"{found['difference']:+.2f} [{found['low']:+.2f}, {found['high']:+.2f}]"
    return f"**{text}**" if found["low"] > 0 or found["high"] < 0 else text


def _differences(rows: Rows) -> str:
    pairs = [(row["name"], other, found) for row in rows for other, found in row["against"].items()]
    pairs.sort(key=lambda pair: pair[1] != rows[0]["name"])  # those against the baseline first
    metrics = list(pairs[0][2]) if pairs else []
    return _table(
        "Differences, with 95% paired-bootstrap intervals (bold where they exclude zero)",
        ["System", "Minus", *(TITLES[metric] for metric in metrics)],
        ([name, other, *map(_difference, found.values())] for name, other, found in pairs),
    )


def as_markdown(summary: Mapping[str, Any]) -> str:
    rows = summary["rows"]
    first, second = ([rows[0], *(row for row in rows[1:] if row["table"] == n)] for n in (1, 2))
    sections = [
        _scores("Table 1: injecting paths", first, _QUALITY),
        _scores("Table 2: query expansion", second, _QUALITY),
        _scores("Table 3: lexical constraints, in percent of sentences", rows, _CONSTRAINTS),
        _table(
            "Table 4: generated sentences",
            ["System", *map(" ".join, summary["examples"])],
            ([row["name"], *row["examples"]] for row in rows),
        ),
        _differences(rows),
        *(f"{metric} is left out: {reason}.\n" for metric, reason in summary["skipped"].items()),
        f"Signature: `{summary['signature']}`\n",
    ]
    return "\n".join(sections)
