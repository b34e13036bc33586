import json
import shutil

import pytest

REFERENCES = [
    {"concept_set": "dog_N#ball_N#catch_V", "scene": ["A dog catches a red ball."]},
    {"concept_set": "book_V#table_N", "scene": ["She books a table for two."]},
    {"concepts": ["cat", "sofa"], "target": "The cat sleeps on the sofa."},
]
PERFECT = ["A dog catches a red ball.", "She books a table for two.", "The cat sleeps on the sofa."]


@pytest.fixture
def evaluate(run, tmp_path, monkeypatch):
    def evaluate(lines, references=REFERENCES, *, java=False):
        if not java:
            monkeypatch.setenv("PATH", "")
        (tmp_path / "ours").write_text("".join(f"{line}\n" for line in lines))
        (tmp_path / "theirs").write_text("\n".join(map(json.dumps, references)))
        return run(
            "evaluate", tmp_path / "ours", "--references", tmp_path / "theirs", "--format", "json"
        )

    return evaluate


def test_the_references_score_full_marks_and_what_cannot_run_is_named(evaluate):
    done = evaluate(PERFECT)
    scores = json.loads(done.stdout)
    for name in ("bleu1", "bleu4", "rouge2", "rouge_l", "cider", "all_concepts", "all_pos"):
        assert scores[name] == 100
    assert set(scores["skipped"]) == {"meteor", "spice"}
    assert "meteor" not in scores
    assert "needs Java" in done.stderr
    assert "tagger:conceptweave-" in scores["signature"]


@pytest.mark.skipif(not shutil.which("java"), reason="METEOR needs Java")
def test_meteor_runs_where_there_is_java(evaluate):
    assert json.loads(evaluate(PERFECT, java=True).stdout)["meteor"] == 100


def test_a_java_that_dies_costs_only_meteor(evaluate, tmp_path, monkeypatch):
    (tmp_path / "java").write_text("#!/bin/sh\n")
    (tmp_path / "java").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    scores = json.loads(evaluate(PERFECT, java=True).stdout)
    assert "Java program failed" in scores["skipped"]["meteor"]
    assert scores["bleu4"] == 100


def test_a_cloze_is_not_scored_as_a_sentence(evaluate):
    assert "line 3: a cloze" in evaluate([*PERFECT[:2], "The _____ sleeps.\tcat"]).stderr


def test_coverage_is_a_share_of_sentences_and_a_failed_row_is_empty(evaluate):
    texts = [[], ["A book lies on the table."], ["The Cat sits by a cat on the sofa."]]
    rows = [json.dumps({"sentences": [{"text": text} for text in row]}) for row in texts]
    scores = json.loads(evaluate(rows).stdout)
    for name in ("missing_concepts", "mismatching_pos", "repeats", "all_pos"):
        assert scores[name] == 33.33


def test_a_wrong_line_count_is_an_error(evaluate):
    done = evaluate(PERFECT[:2])
    assert (done.returncode, done.stdout) == (2, "")
    assert "3 concept sets but 2 predictions" in done.stderr


def test_empty_references_are_an_error(evaluate):
    done = evaluate(["A cat sleeps."], [{"concepts": ["cat"], "target": ""}])
    assert (done.returncode, done.stdout) == (2, "")
    assert "no sentences to score against" in done.stderr
