"""A concept, as users type it: `dog`, `catch_V`, `catch (verb)`, `ice cream_N`."""

import re
import unicodedata
from dataclasses import dataclass

from conceptweave.errors import RequestError

TAGS = ("N", "V", "ADJ", "ADV")
_TAG_NAMES = dict(zip((*TAGS, "NOUN", "VERB", "ADJECTIVE", "ADVERB"), TAGS * 2, strict=True))
BRACKETED_TAG = rf"\(\s*(?:{'|'.join(_TAG_NAMES)})\.?\s*\)"  # as in "catch (verb)" and "cat (n.)"
MAX_CHARACTERS = 60
_UNWRITABLE = {"Cc": "a control character", "Cs": "a byte that is not valid UTF-8"}
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u00ad"))  # come along with pasted text


@dataclass(frozen=True, slots=True)
class Concept:
    """A word or phrase. `pos` is one of `TAGS`, or empty for any part of speech."""

    text: str
    pos: str = ""

    def __str__(self) -> str:
        return f"{self.text}_{self.pos}" if self.pos else self.text


def parse_concept(typed: object) -> Concept:
    if not isinstance(typed, str):
        raise RequestError(f"a concept must be a string, not {type(typed).__name__}")
    if len(typed) > MAX_CHARACTERS:
        raise RequestError(
            f"the concept {typed[:20]!r}... is longer than {MAX_CHARACTERS} characters"
        )
    text = " ".join(unicodedata.normalize("NFC", typed.translate(_INVISIBLE)).split())
    for character in text:
        if fault := _UNWRITABLE.get(unicodedata.category(character)):
            raise RequestError(f"the concept {typed!r} holds {fault}")
    pos = ""
    if bracketed := re.search(f"{BRACKETED_TAG}$", text, re.IGNORECASE):
        text = f"{text[: bracketed.start()]}_{bracketed[0].strip('(). ')}"
    if "_" in text:
        text, _, tag = (part.strip() for part in text.rpartition("_"))
        if not (pos := _TAG_NAMES.get(tag.upper(), "")) or "_" in text:
            raise RequestError(
                f"{typed!r} has an unknown tag: use _N, _V, _ADJ or _ADV, "
                "and write a phrase with spaces"
            )
    if not text:
        raise RequestError(f"the concept {typed!r} is blank")
    return Concept(text, pos)
