"""Builds the embedded graph: who does what, to what, where and with what, counted in parses."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from conceptweave.knowledge.store import Assertion, write_graph
from conceptweave.language.lexicon import shipped_lexicon
from conceptweave.training.assets.parsing import TAGS, Parse, Token

MIN_COUNT = 2
_PLACES = {
    **dict.fromkeys(
        ("in", "on", "at", "inside", "into", "onto", "through", "across"), "AtLocation"
    ),
    **dict.fromkeys(("near", "beside", "under", "behind", "along", "over"), "LocatedNear"),
}
Counts = Counter[tuple[tuple[str, str], str, tuple[str, str]]]
_Link = tuple[Token, str, Token]


def _prepositional_links(head: Token, preposition: Token, noun: Token) -> Iterator[_Link]:
    word = preposition.text.lower()
    if preposition.dep == "agent":
        yield noun, "CapableOf", head
    elif word in _PLACES:
        yield head, _PLACES[word], noun
    elif word == "with":
        yield (noun, "UsedFor", head) if head.pos == "VERB" else (head, "HasA", noun)
    elif word == "of":
        yield head, "PartOf", noun
    else:
        yield head, "RelatedTo", noun


def _links(tokens: Sequence[Token]) -> Iterator[_Link]:
    subjects = {token.head: token for token in tokens if token.dep == "nsubj"}
    subjects |= {i: tokens[token.head] for i, token in enumerate(tokens) if token.dep == "acl"}
    for token in tokens:
        head = tokens[token.head]
        match token.dep:
            case "nsubj":
                yield token, "CapableOf", head
            case "dobj" | "nsubjpass":
                yield token, "ReceivesAction", head
            case "acl" | "amod" if token.pos == "VERB":
                yield head, "ReceivesAction" if token.fine == "VBN" else "CapableOf", token
            case "amod" | "advmod":
                yield head, "HasProperty", token
            case "acomp" if token.head in subjects:
                yield subjects[token.head], "HasProperty", token
            case "conj" | "advcl" | "xcomp" if token.pos == head.pos == "VERB":
                yield head, "HasSubevent", token
                if token.head in subjects and token.dep == "conj":
                    yield subjects[token.head], "CapableOf", token
            case "compound" | "conj":
                yield token, "RelatedTo", head
            case "poss":
                yield token, "HasA", head
            case "pobj":
                yield from _prepositional_links(tokens[head.head], head, token)
                if head.text in _PLACES and head.head in subjects:
                    yield subjects[head.head], _PLACES[head.text], token


def _node(token: Token) -> tuple[str, str] | None:
    """Nodes are the lexicon's lemmas, the same ones that requests are looked up by."""
    pos = TAGS.get(token.pos)
    if not pos or token.pos == "AUX" or token.lemma in ("be", "have") or not token.text.isalpha():
        return None
    return shipped_lexicon().lemma(token.text.lower(), pos), pos


def count_edges(parses: Sequence[Parse]) -> Counts:
    """How many sentences show each edge, for those that are shown more than once."""
    counts: Counts = Counter()
    for parsed in parses:
        links = ((_node(start), name, _node(end)) for start, name, end in _links(parsed.tokens))
        counts.update({(start, name, end) for start, name, end in links if start and end})
    return Counter({edge: count for edge, count in counts.items() if count >= MIN_COUNT})


def build_graph(counts: Counts, folder: Path) -> None:
    assertions = (
        Assertion(start, relation, end, count, start_pos, end_pos)
        for ((start, start_pos), relation, (end, end_pos)), count in sorted(counts.items())
    )
    write_graph(assertions, folder, min_count=MIN_COUNT)
