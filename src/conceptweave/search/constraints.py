"""Tracks which goals a hypothesis has met, piece by piece.

One word may serve several goals ("leaves", the "ice" of "ice cream") but may count for only one.
So a state holds every way of reading the pieces so far, and states are built on demand.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from conceptweave.language.words import capitalise, count_words
from conceptweave.search.vocabulary import Vocabulary


class Goal(NamedTuple):
    """A concept, or one part of it. It counts only `after` those goals, given as bits."""

    spellings: tuple[str, ...]
    may_open: bool = True
    after: int = 0


@dataclass(eq=False, slots=True)
class _Node:
    """A place in the trie of the goal `bit`. `words` more words are needed to end a spelling."""

    bit: int
    after: int
    words: int
    is_end: bool = False
    children: dict[int, "_Node"] = field(default_factory=dict)


# The goals met, as bits, and the place reached in a further one.
_Reading = tuple[int, _Node | None]
_Readings = frozenset[_Reading]
_Starts = dict[int, list[_Node]]  # where each first piece leads


def _opening(form: str) -> str:
    """How `form` is written as a sentence's first word: "iPhone" keeps its case."""
    return capitalise(form) if form.split()[0].islower() else form


def _starts(tries: Iterable[_Node]) -> _Starts:
    starts = defaultdict(list)
    for trie in tries:
        for piece, child in trie.children.items():
            starts[piece].append(child)
    return starts


class Constraints:
    """`pieces` are all that the goals may need, and `longest` is the most that they can take."""

    def __init__(self, goals: Sequence[Goal], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.pieces: set[int] = set()
        self.longest = sum(max(map(len, map(vocabulary.encode, g.spellings))) for g in goals)
        forms = [text for goal in goals for text in goal.spellings]
        decoded = {
            vocabulary.as_decoded(text): text for text in [*map(_opening, forms), *forms[::-1]]
        }
        self._respellings = {key: text for key, text in decoded.items() if key and key != text}
        self._tries = [self._trie(i, goal, goal.spellings) for i, goal in enumerate(goals)]
        self._starts = _starts(self._tries)
        # States refer neither to each other nor to this, so an ended search leaves no cycles.
        self._states: dict[_Readings, State] = {}
        self._moves: dict[tuple[State, int, bool], tuple[State, bool]] = {}
        openings = (
            self._trie(i, goal, list(map(_opening, goal.spellings)))
            for i, goal in enumerate(goals)
            if goal.may_open
        )
        self.initial = State(self._tries, frozenset({(0, None)}), _starts(openings))

    def _trie(self, number: int, goal: Goal, spellings: Sequence[str]) -> _Node:
        vocabulary = self._vocabulary
        root = _Node(1 << number, goal.after, min(map(count_words, spellings)))
        for spelling in spellings:
            node, pieces = root, vocabulary.encode(spelling)
            for piece in pieces:
                if piece not in node.children:
                    words = max(0, node.words - vocabulary.text(piece).startswith(" "))
                    node.children[piece] = _Node(root.bit, root.after, words)
                node = node.children[piece]
            node.is_end = True
            self.pieces.update(pieces)
        return root

    def after(self, state: "State", piece: int, joins_word: bool) -> tuple["State", bool]:
        """The next state, and whether `piece` advances a goal."""
        key = state, piece if state.places or piece in state.starts else -1, joins_word
        if (move := self._moves.get(key)) is None:
            readings, advances = state.readings_after(piece, joins_word)
            if readings not in self._states:
                self._states[readings] = State(self._tries, readings, self._starts)
            move = self._moves[key] = self._states[readings], advances
        return move

    def write(self, pieces: Sequence[int]) -> str:
        """The text of `pieces`, with any form that the tokenizer alters spelled as it was given."""
        text = self._vocabulary.decode(pieces)
        if self._respellings:
            text = self._respell(text)
        return text if self._vocabulary.is_cased else text and _opening(text)

    def _respell(self, text: str) -> str:
        altered = "|".join(map(re.escape, sorted(self._respellings, key=len, reverse=True)))
        return re.sub(rf"(?<!\w)(?:{altered})(?!\w)", lambda m: self._respellings[m[0]], text)


class State:
    """What a hypothesis has done, and what each next piece would do.

    A goal is met only once the next piece shows that the word has ended: "pen" may yet become
    "penguin". `met` takes it that the word has, and `progress` also counts a goal just begun.
    """

    def __init__(self, tries: Sequence[_Node], readings: _Readings, starts: _Starts) -> None:
        self._tries, self._readings, self.starts = tries, readings, starts
        self.places: list[tuple[int, _Node]] = []
        # The readings that outlive any piece, and those that outlive a piece that ends the word.
        self._between, ended, self.progress = [], set(), 0
        for met, node in readings:
            if node is None:
                self._between.append(met)
                ended.add(met)
            else:
                if node.children:
                    self.places.append((met, node))
                if node.is_end:
                    ended.add(met | node.bit)
            self.progress = max(self.progress, met.bit_count() + (node is not None))
        self._ended = _fullest(ended)
        self.met = self._ended[0]
        self.progress_if_ended = self.met.bit_count()
        self.is_complete = self.progress_if_ended == len(tries)

    def _begun(self, piece: int) -> list[_Reading]:
        begun: list[_Reading] = [
            (met, node.children[piece]) for met, node in self.places if piece in node.children
        ]
        for node in self.starts.get(piece, ()):
            begun += [
                (met, node) for met in self._ended if met & (node.bit | node.after) == node.after
            ]
        return begun

    def offers(self) -> list[int]:
        """The pieces that would advance a goal."""
        pieces = {*self.starts, *(piece for _, node in self.places for piece in node.children)}
        return sorted(filter(self._begun, pieces))

    def words_needed(self) -> int:
        return min(
            sum(
                (node if node and node.bit == trie.bit else trie).words
                for trie in self._tries
                if not met & trie.bit
            )
            for met, node in self._readings
        )

    def readings_after(self, piece: int, joins_word: bool) -> tuple[_Readings, bool]:
        begun = self._begun(piece)
        kept = [(met, None) for met in (self._between if joins_word else self._ended)]
        return frozenset(kept + begun), bool(begun)


def _fullest(readings: set[int]) -> list[int]:
    """Fullest first, without those that meet only some of another's goals."""
    kept: list[int] = []
    for met in sorted(sorted(readings), key=int.bit_count, reverse=True):
        if not any(met | other == other for other in kept):
            kept.append(met)
    return kept
