"""A tokenizer, as the search sees it: pieces, and the text that each one adds."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from tokenizers import Tokenizer

from conceptweave.search.pieces import describe


class Vocabulary:
    """Works from decoded text alone, so it needs no knowledge of `Ġ`, `##` or `▁`."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        tokenizer.encode_special_tokens = True  # a user's "</s>" is text
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.encode = lru_cache(maxsize=16384)(self._encode)
        self.as_decoded = lru_cache(maxsize=16384)(lambda text: self.decode(self.encode(text)))
        self.text = cache(self._text)
        self.about = cache(lambda piece: describe(self.text(piece)))
        self._parts_marks = self.encode("a-a") == self.encode("a - a")  # as WordPiece does
        self._anchor = self.encode("a")
        self.is_cased = self.encode("A") != self._anchor
        self.stop = self.encode("a.")[-1]

    def _encode(self, text: str) -> tuple[int, ...]:
        """The pieces of `text` where it follows a space."""
        return tuple(self._tokenizer.encode(" " + text, add_special_tokens=False).ids)

    def _text(self, piece: int) -> str:
        """What `piece` adds after a word: it begins with a space if it starts a new one."""
        return self.decode([*self._anchor, piece])[1:]

    def decode(self, pieces: Sequence[int]) -> str:
        text: str = self._tokenizer.decode(list(pieces), skip_special_tokens=False)
        return (re.sub(r" (['-]) ?", r"\1", text) if self._parts_marks else text).lstrip()
