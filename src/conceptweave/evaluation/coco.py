"""BLEU, CIDEr, METEOR and SPICE, by pycocoevalcap, per concept set.

Each takes texts whose tokens are parted by single spaces.
"""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.spice import spice as spice_module

from conceptweave.evaluation.tokens import Texts


class UnavailableError(Exception):
    """A metric cannot run on this machine."""


def bleu(references: Texts, predictions: Texts) -> dict[str, float]:
    scores = Bleu(4).compute_score(references, predictions, verbose=0)[0]
    return {f"bleu{order}": 100 * score for order, score in enumerate(scores, 1)}


def cider(references: Texts, predictions: Texts) -> dict[str, float]:
    return {"cider": 10 * Cider().compute_score(references, predictions)[0]}


def _need_java() -> None:
    # macOS has a `java` command even where it has no Java.
    if (
        not shutil.which("java")
        or subprocess.run(["java", "-version"], capture_output=True, check=False).returncode
    ):
        raise UnavailableError("it needs Java, which is not installed")


def meteor(references: Texts, predictions: Texts) -> dict[str, float]:
    _need_java()
    scorer = Meteor()
    unparted = {key: [text.replace("|||", "") for text in each] for key, each in references.items()}
    try:
        return {"meteor": 100 * scorer.compute_score(unparted, predictions)[0]}
    except (OSError, ValueError) as error:
        scorer.lock.release()  # or its destructor would wait for ever, and then fail to close this
        with suppress(OSError):
            scorer.meteor_p.stdin.close()
        raise UnavailableError("its Java program failed; it needs 2 GB of memory") from error


def spice(references: Texts, predictions: Texts) -> dict[str, float]:
    _need_java()
    if (
        not Path(spice_module.__file__)
        .with_name("lib")
        .joinpath("stanford-corenlp-3.6.0.jar")
        .exists()
    ):
        raise UnavailableError(
            "it needs the CoreNLP 3.6.0 jars; get them with "
            "python -m pycocoevalcap.spice.get_stanford_models"
        )
    try:
        return {"spice": 100 * spice_module.Spice().compute_score(references, predictions)[0]}
    except subprocess.CalledProcessError as error:
        raise UnavailableError("its Java program failed; it was written for Java 8") from error
