"""Varied requests, checked by code that the product does not share; and a job killed at random.

usage: python benchmarks/stress.py [--tagger en_core_web_trf]
"""

import gzip
import json
import random
import re
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer
from timing import COMMAND

Row = dict[str, Any]
_ROOT = Path(__file__).parents[1]
_TAGS = {"NOUN": "N", "PROPN": "N", "VERB": "V", "AUX": "V", "ADJ": "ADJ", "ADV": "ADV"}
_ODD = ("Zoë", "U.S.", "3.5", "$20", "jalapeño", "🙂", "東京", "</s>", "o'clock", "C++", "x-ray_N")


def _forms() -> dict[tuple[str, str], set[str]]:
    """The lexicon's file, most used first. Only its data is shared with the product."""
    lines = gzip.decompress((_ROOT / "src/conceptweave/assets/lexicon.tsv.gz").read_bytes())
    rows = sorted(
        (line.split("\t") for line in lines.decode().split("\n")), key=lambda r: -int(r[2])
    )
    return {(row[0], row[1]): {row[0], *row[3:]} for row in rows if row[0].isalpha() and row[0][2:]}


def _requests(forms: dict[tuple[str, str], set[str]], count: int) -> Iterator[Row]:
    rng, entries = random.Random(0), list(forms)
    for i in range(count):
        size = rng.choices([1, 2, 3, 4, 5, 6, 8, 12, 20], [10, 25, 30, 20, 8, 3, 2, 1, 1])[0]
        drawn = rng.sample(entries[: rng.choice([1000, 4000, len(entries)])], size)
        concepts = [f"{word}_{pos}" if rng.random() < 0.5 else word for word, pos in drawn]
        controls = {
            "concepts": [rng.choice(_ODD), *concepts[1:]],
            "n": 2,
            "avoid": [rng.choice(["man", "woman", "use", "the"])],
            "max_words": 2 * size + 4,
            "seed": i,
            "ordered": True,
            "exact": True,
        }
        yield {"id": i, "concepts": concepts} | {
            k: v for k, v in controls.items() if rng.random() < 0.1
        }


def _breaches(row: Row, sentence: Row, forms: dict[str, set[str]]) -> Iterator[str]:
    text, spans = sentence["text"], sentence["spans"]
    places = [(span["start"], span["end"]) for span in spans]
    if Counter(span["concept"] for span in spans) != Counter(row["concepts"]):
        yield "a concept has no span"
    if sum(end - start for start, end in places) != len({i for p in places for i in range(*p)}):
        yield "spans overlap"
    for span, (start, end) in zip(spans, places, strict=True):
        word = span["concept"].partition("_")[0].lower()
        if text[start:end].lower() not in {word, *(() if row.get("exact") else forms[word])}:
            yield f"{text[start:end]!r} is no form of {word!r}"
        if any(re.fullmatch(r"\w\w", text[max(0, edge - 1) : edge + 1]) for edge in (start, end)):
            yield "a span is part of a word"
    avoided = {form for word in row.get("avoid", ()) for form in {word, *forms[word]}}
    checks = {
        "an avoided word": avoided & set(re.findall(r"\w+", text.lower())),
        "too long": len(text.split()) > row.get("max_words", 1000),
        "out of order": row.get("ordered") and places != sorted(places),
        "no stop": text[-1] not in ".!?",
    }
    yield from (name for name, is_broken in checks.items() if is_broken)


def _disagreement(sentences: list[Row], tagger: str) -> str:
    import spacy

    documents = spacy.load(tagger, exclude=["ner", "parser"]).pipe(s["text"] for s in sentences)
    agreed = [
        span["concept"].partition("_")[2]
        in {_TAGS.get(t.pos_) for t in document if span["start"] <= t.idx < span["end"]}
        for sentence, document in zip(sentences, documents, strict=True)
        for span in sentence["spans"]
        if "_" in span["concept"]
    ]
    return f"{tagger} disagrees on {agreed.count(False) / len(agreed):.1%} of {len(agreed):,} tags"


def _killed(job: list[str | Path], output: Path, kills: int) -> int:
    """Kill `job` at random moments, then let it end. Returns how many kills found it running."""
    rng, landed = random.Random(0), 0
    for _ in range(kills):
        process = subprocess.Popen([*job, output, "--resume"], stderr=subprocess.DEVNULL)
        time.sleep(rng.uniform(0.2, 3))
        landed += process.poll() is None
        process.kill()
        process.wait()
    subprocess.run([*job, output, "--resume"], stderr=subprocess.DEVNULL)
    return landed


def main(count: int = 5000, kills: int = 20, tagger: str = "") -> None:
    entries, forms = _forms(), defaultdict[str, set[str]](set)
    for (word, _), each in entries.items():
        forms[word] |= each
    forms["x-ray"] = {"x-rays"}
    with tempfile.TemporaryDirectory() as name:
        source, output = Path(name, "in.jsonl"), Path(name, "out.jsonl")
        source.write_text("".join(json.dumps(row) + "\n" for row in _requests(entries, count)))
        landed = _killed([*COMMAND, "generate", "--input", source, "--output"], output, kills)
        rows = list(map(json.loads, output.read_text("utf-8").splitlines()))
    is_whole = [row["id"] for row in rows] == list(range(count))
    print(f"{landed} kills; every row is there once, in order: {is_whole}")
    print(f"{sum(bool(row['sentences']) for row in rows):,} of {count:,} got a sentence")
    pairs = [(row, sentence) for row in rows for sentence in row["sentences"]]
    breaches = [f"{b}: {s['text']}" for row, s in pairs for b in _breaches(row, s, forms)]
    print(f"{len(breaches)} breaches in {len(pairs):,} texts", *breaches, sep="\n")
    if tagger:
        print(_disagreement([sentence for _, sentence in pairs], tagger))


if __name__ == "__main__":
    typer.run(main)
