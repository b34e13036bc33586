"""A printable cloze worksheet, with its key on a page of its own."""

from collections.abc import Iterable, Sequence
from html import escape

from conceptweave.result import BLANK, Result

_STYLE = """
body { font: 14pt/2 Georgia, serif; max-width: 46em; margin: 2em auto; padding: 0 1em }
li { margin-bottom: .6em; break-inside: avoid; overflow-wrap: anywhere }
.bank { border: 1px solid; padding: .4em 1em }
.key { break-before: page; line-height: 1.3 }
"""


def _items(lines: Iterable[str]) -> str:
    return "".join(f"<li>{line}</li>" for line in lines)


def worksheet(results: Sequence[tuple[int, Result]]) -> str:
    """`results` have their line numbers. Rows with no sentence are listed after the key."""
    done = [
        (r.sentences[0], cloze)
        for _, r in results
        if r.sentences and (cloze := r.sentences[0].cloze)
    ]
    bank = {concept.partition("_")[0] for _, r in results if r.sentences for concept in r.concepts}
    questions = (escape(cloze.text).replace(BLANK, BLANK * 2) for _, cloze in done)
    key = (f"<b>{escape(', '.join(cloze.answers))}</b><br>{escape(s.text)}" for s, cloze in done)
    left_out = _items(escape(f"Line {line}: {r.error}") for line, r in results if r.error)
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Fill in the blanks</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><style>{_STYLE}</style>
<h1>Fill in the blanks</h1><p>Name: {BLANK * 5}</p>
<p>Use these words. You may need to change their form.</p>
<p class="bank">{" · ".join(map(escape, sorted(bank, key=str.lower)))}</p>
<ol>{_items(questions)}</ol>
<section class="key"><h1>Answer key</h1><ol>{_items(key)}</ol>
{left_out and f"<h2>Left out</h2><ul>{left_out}</ul>"}</section></html>
"""
