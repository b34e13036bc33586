import pytest

from conceptweave.evaluation.report import score
from conceptweave.evaluation.significance import PairedBootstrap
from conceptweave.language.concepts import Concept
from conceptweave.language.scene import Scene


@pytest.fixture
def scenes(sentences):
    return [Scene((Concept(text.split()[1], "N"),), (text, f"Look: {text}")) for text in sentences]


def test_differences_are_those_of_the_reported_scores(scenes, sentences, monkeypatch):
    monkeypatch.setenv("PATH", "")
    good, poor = [text[:-1] for text in sentences], [text[-20:] for text in sentences]
    bootstrap = PairedBootstrap(scenes)
    found = bootstrap.differences(bootstrap.resample(good), bootstrap.resample(poor))
    ours, theirs = score(good, scenes).scores, score(poor, scenes).scores
    for name, interval in found.items():
        assert interval["difference"] == pytest.approx(ours[name] - theirs[name], abs=0.02)
    assert 0 < found["bleu4"]["low"] < found["bleu4"]["difference"] < found["bleu4"]["high"]


def test_a_difference_in_one_sentence_is_within_noise(scenes, sentences):
    bootstrap = PairedBootstrap(scenes)
    worse = bootstrap.resample(["It rains.", *sentences[1:]])
    found = bootstrap.differences(bootstrap.resample(sentences), worse)["cider"]
    assert found["low"] == 0 < found["difference"]
