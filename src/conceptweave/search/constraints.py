"""Tracks which concepts a hypothesis has met, piece by piece.

One word may serve several concepts ("leaves", the "ice" of "ice cream") but may count for only
one. So a state holds every way of reading the pieces so far, and states are built on demand.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from conceptweave.language.words import capitalise, count_words
from conceptweave.search.vocabulary import Vocabulary


@dataclass(eq=False, slots=True)
class _Node:
    """A place in the trie of one concept's forms. `words` more words are needed to end a form."""

    concept: int
    words: int
    is_form: bool = False
    children: dict[int, "_Node"] = field(default_factory=dict)


# The concepts met, as bits, and the place reached in a further one.
_Reading = tuple[int, _Node | None]
_Readings = frozenset[_Reading]


def _opening(form: str) -> str:
    """How `form` is written as a sentence's first word: "iPhone" keeps its case."""
    return capitalise(form) if form.split()[0].islower() else form


class Constraints:
    """`forms[i]` are the spellings that meet concept i. Those `not_first` cannot open a text."""

    def __init__(
        self,
        forms: Sequence[Sequence[str]],
        vocabulary: Vocabulary,
        not_first: Collection[int] = (),
    ) -> None:
        self._vocabulary = vocabulary
        self.pieces: set[int] = set()
        # In pieces, if every concept takes its longest form.
        self.longest = sum(max(len(vocabulary.encode(text)) for text in each) for each in forms)
        self._respellings: dict[str, str] = {}
        self.tries = [self._trie(i, spellings) for i, spellings in enumerate(forms)]
        self._states: dict[_Readings, State] = {}
        openings = [
            _Node(i, 0) if i in not_first else self._trie(i, list(map(_opening, spellings)))
            for i, spellings in enumerate(forms)
        ]
        self.initial = State(self, frozenset({(0, None)}), openings)

    def _trie(self, concept: int, spellings: Sequence[str]) -> _Node:
        vocabulary = self._vocabulary
        root = _Node(concept, min(map(count_words, spellings)))
        for spelling in spellings:
            node, pieces = root, vocabulary.encode(spelling)
            for piece in pieces:
                words = max(0, node.words - vocabulary.text(piece).startswith(" "))
                node = node.children.setdefault(piece, _Node(concept, words))
            node.is_form = True
            self.pieces.update(pieces)
            if (decoded := vocabulary.decode(pieces)) and decoded != spelling:
                self._respellings.setdefault(decoded, spelling)
        return root

    def state(self, readings: _Readings) -> "State":
        if readings not in self._states:
            self._states[readings] = State(self, readings, self.tries)
        return self._states[readings]

    def write(self, pieces: Sequence[int]) -> str:
        """The text of `pieces`, with any form that the tokenizer alters spelled as it was given."""
        text = self._vocabulary.decode(pieces)
        if not self._respellings:
            return text
        altered = "|".join(map(re.escape, sorted(self._respellings, key=len, reverse=True)))
        return re.sub(rf"(?<!\w)(?:{altered})(?!\w)", lambda m: self._respellings[m[0]], text)


class State:
    """What a hypothesis has done, and what each next piece would do.

    Progress is the number of concepts met, counting one that has been begun. A form is met only
    once the next piece shows that the word has ended: "pen" may yet become "penguin".
    """

    def __init__(self, constraints: Constraints, readings: _Readings, tries: list[_Node]) -> None:
        self._constraints, self._readings = constraints, readings
        self._next: dict[tuple[int | None, bool], State] = {}
        # The readings that outlive any piece, and those that outlive a piece that ends the word.
        self._between = {met for met, node in readings if node is None}
        self._ended = self._between | {
            met | 1 << node.concept for met, node in readings if node and node.is_form
        }
        self._begun: dict[int, list[_Reading]] = {}
        places = [(met, node) for met, node in readings if node]
        places += [
            (met, t) for met in _fullest(self._ended) for t in tries if not met >> t.concept & 1
        ]
        for met, node in places:
            for piece, child in node.children.items():
                self._begun.setdefault(piece, []).append((met, child))

        self.progress = max(met.bit_count() + (node is not None) for met, node in readings)
        self.progress_if_ended = max(map(int.bit_count, self._ended))
        self.is_complete = self.progress_if_ended == len(tries)
        self.offers = {
            piece: max(met.bit_count() for met, _ in begun) + 1
            for piece, begun in self._begun.items()
        }

    @cached_property
    def words_needed(self) -> int:
        return min(
            sum(
                (node if node and node.concept == i else trie).words
                for i, trie in enumerate(self._constraints.tries)
                if not met >> i & 1
            )
            for met, node in self._readings
        )

    def progress_at_most(self, piece: int) -> int:
        return max(self.offers.get(piece, 0), self.progress_if_ended)

    def after(self, piece: int, *, joins_word: bool) -> "State":
        key = piece if piece in self._begun else None, joins_word
        if key not in self._next:
            kept = ((met, None) for met in _fullest(self._between if joins_word else self._ended))
            self._next[key] = self._constraints.state(
                frozenset({*kept, *self._begun.get(piece, ())})
            )
        return self._next[key]


def _fullest(readings: set[int]) -> list[int]:
    """Without those that meet only some of another's concepts."""
    return [met for met in readings if not any(met != other == met | other for other in readings)]
