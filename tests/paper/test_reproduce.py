import json
import shutil

import pytest

from conceptweave import ConceptweaveError
from conceptweave.paper import experiment
from conceptweave.paper.recipe import read_recipe

pytestmark = pytest.mark.usefixtures("cache")

SETS = [
    "ball_N#catch_V#dog_N", "ball_N#boy_N#throw_V", "book_N#girl_N#read_V", "cat_N#sleep_V#sofa_N",
    "farmer_N#plant_N#water_V", "eat_V#fish_N#penguin_N", "beach_N#child_N#eat_V", "pen_N#write_V",
]  # fmt: skip
DEV = [
    {"concept_set": "ball_N#dog_N#park_N", "scene": ["The dog catches a ball in the park."]},
    {"concept_set": "book_N#read_V#tree_N", "scene": ["A boy reads a book under the tree."]},
    {"concept_set": "cat_N#eat_V#fish_N", "scene": ["The cat eats a fish."]},
]


@pytest.fixture
def command(unilm_base, sentences, tmp_path, monkeypatch):
    """The paper's rows, on a tiny UniLM and a few sentences, without Java."""
    monkeypatch.setenv("PATH", "")
    train = [{"concept_set": c, "scene": [text]} for c, text in zip(SETS, sentences, strict=True)]
    for name, rows in (("train", train), ("dev", DEV)):
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "tiny.toml").write_text(
        f"base = '{unilm_base}'\n"
        "shared = { epochs = 100, learning_rate = 0.005, rank = 0, dropout = 0.1 }\n"
        "each = { epochs = 2, sentences = 12, batch_size = 4 }\n"
    )
    options = ["--recipe", tmp_path / "tiny.toml", "--data", tmp_path, "--output", tmp_path / "out"]
    return ["reproduce", *options, "--graph", "embedded"]


def test_every_row_is_trained_decoded_and_tabled_and_a_rerun_resumes(
    run, command, tmp_path, monkeypatch
):
    done, out = run(*command), tmp_path / "out"
    assert done.returncode == 0, done.stderr
    rows = json.loads((out / "tables.json").read_text())["rows"]
    assert len(rows) == 13
    assert rows[0]["name"] == "UniLM Baseline"
    assert max(row["bleu1"] for row in rows) > 20  # on three sets, any one row is mostly luck
    assert all("UniLM Baseline" in row["against"] and len(row["examples"]) == 3 for row in rows[1:])
    assert done.stdout.count("## Table") == 4
    assert (out / "differences.png").read_bytes().startswith(b"\x89PNG")

    options = ["--model", out / "models" / "prior", "--decoding", "beam", "--format", "jsonl"]
    (sentence,) = json.loads(run("generate", "dog", "ball", "zebra", *options).stdout)["sentences"]
    assert "zebra" in sentence["missing"]

    shutil.rmtree(out / "models" / "random")
    (out / "sentences" / "random-beam.dev.jsonl").unlink()
    trained, train = [], experiment.train
    monkeypatch.setattr(
        experiment, "train", lambda *a, **k: (trained.append(a[1].name), train(*a, **k))
    )
    assert run(*command).stdout == done.stdout
    assert trained == ["random"]
    assert "another recipe, data or graph" in run(*command, "--base", "other").stderr


@pytest.mark.parametrize("name", ["paper", "two-cores"])
def test_shipped_recipes_hold_the_papers_eleven_rows_and_two_more(name):
    recipe = read_recipe(name)
    assert (len(recipe.rows), len(set(recipe.models.values()))) == (13, 10)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("base = 'b'", "lacks 'each'"),
        ("base = 'b'\neach = { epoch = 1 }", "epoch"),
        ("base = 'b'\neach = {}\nrows = [{ name = 'x', model = 'y' }]", "unknown model"),
        ("base = 'b'\neach = {}\nmodels = { y = { selection = 'priory' } }", "priory"),
    ],
)
def test_a_bad_recipe_is_refused_before_any_training(tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(ConceptweaveError, match=cause):
        read_recipe(str(tmp_path / "bad.toml"))
