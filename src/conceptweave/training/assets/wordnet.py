"""Reads the parts of a WordNet 3.0 database folder that the assets are built from."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from conceptweave.training.text import tidy

FILES = {"N": "noun", "V": "verb", "ADJ": "adj", "ADV": "adv"}
_PLAIN_EXAMPLE = re.compile(r'"([A-Za-z][A-Za-z ,\'-]+[.!?]?)"(?=;|\s*$)')
_PERSON_FILES = ("14", "18")  # the lexicographer files noun.group and noun.person
_FUNCTION_VERBS = frozenset(
    {"is", "are", "was", "were", "has", "have", "had", "will", "he", "she", "they", "we", "i"}
)


def _lines(path: Path) -> Iterator[str]:
    """The lines of a database file, without the licence at its top."""
    return (line for line in path.read_text("utf-8").splitlines() if not line.startswith(" "))


def lemmas(folder: Path, pos: str) -> set[str]:
    return {line.split()[0].replace("_", " ") for line in _lines(folder / f"index.{FILES[pos]}")}


def people(folder: Path) -> set[str]:
    """The nouns whose commonest sense is a person or a group."""
    synsets = (line.split(maxsplit=2) for line in _lines(folder / "data.noun"))
    wanted = {offset for offset, kind, _ in synsets if kind in _PERSON_FILES}
    entries = map(str.split, _lines(folder / "index.noun"))
    return {e[0] for e in entries if e[-int(e[2])] in wanted} | {"person", "someone", "somebody"}


def exceptions(folder: Path, pos: str) -> dict[str, set[str]]:
    """Each lemma's irregular forms."""
    forms: dict[str, set[str]] = defaultdict(set)
    for line in _lines(folder / f"{FILES[pos]}.exc"):
        form, *bases = (word.replace("_", " ") for word in line.split())
        for base in bases:
            forms[base].add(form)
    return forms


def examples(folder: Path) -> list[str]:
    """The usage examples that look like whole sentences; most others are bare noun phrases."""
    found = []
    for pos, name in FILES.items():
        for line in _lines(folder / f"data.{name}"):
            for example in _PLAIN_EXAMPLE.findall(line.partition("|")[2]):
                words = example.lower().split()
                has_clause = pos in ("V", "ADV") or not _FUNCTION_VERBS.isdisjoint(words)
                if has_clause and 5 <= len(words) <= 20:
                    found.append(tidy(example))
    return list(dict.fromkeys(found))


def gloss_words(folder: Path) -> Counter[str]:
    """How often each word occurs in the definitions and examples."""
    glosses = (
        line.partition("|")[2] for n in FILES.values() for line in _lines(folder / f"data.{n}")
    )
    return Counter(word for gloss in glosses for word in re.findall(r"[a-z]+", gloss))


def sense_counts(folder: Path) -> Counter[tuple[str, str]]:
    """How often each lemma and part of speech occurs in WordNet's sense-tagged texts."""
    tags = {"1": "N", "2": "V", "3": "ADJ", "4": "ADV", "5": "ADJ"}
    counts: Counter[tuple[str, str]] = Counter()
    for key, _, count in map(str.split, _lines(folder / "cntlist.rev")):
        lemma, _, sense = key.partition("%")
        counts[lemma, tags[sense[0]]] += int(count)
    return counts
