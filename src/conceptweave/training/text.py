"""Turning captions and dictionary examples into sentences as the model should write them."""

import re
import unicodedata

_SPACE_BEFORE_MARK = re.compile(r" (?=[.,!?;:]+(?: |$)|(?:'s|'re|'m|'ve|'ll|'d|n't)\b)")


def tidy(sentence: str) -> str:
    """Capitalise `sentence`, close up its spacing and end it with a full stop."""
    text = " ".join(unicodedata.normalize("NFC", sentence).split())
    text = _SPACE_BEFORE_MARK.sub("", text)
    text = re.sub(r"\bi\b(?![.-]\w)", "I", text)
    text = re.sub(r"(?<=[a-z]) - (?=[a-z])", "-", text)
    if not text.endswith(("!", "?")):
        text = text.rstrip(".,;: ") + "."
    return text[0].upper() + text[1:]
