import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from conceptweave import ConceptweaveError, Generator
from conceptweave.runtime import prepare

pytestmark = pytest.mark.usefixtures("cache")


@pytest.fixture
def bundle(tiny_bundle, tiny_base, tmp_path):
    """A copy of the tiny bundle, on a copy of its base."""
    manifest = shutil.copytree(tiny_bundle, tmp_path / "bundle") / "bundle.json"
    fields = json.loads(manifest.read_text())
    fields["base"]["name"] = str(shutil.copytree(tiny_base, tmp_path / "base"))
    manifest.write_text(json.dumps(fields))
    return manifest.parent


def test_a_prepared_model_no_longer_needs_its_base(bundle, tmp_path):
    first = Generator(model=bundle).generate(["cat"])
    shutil.rmtree(tmp_path / "base")
    assert first.sentences
    assert Generator(model=bundle).generate(["cat"]) == first


@pytest.mark.parametrize("damage", [os.remove, lambda path: os.truncate(path, 100)])
def test_a_damaged_cache_is_filled_again(bundle, cache, damage):
    first = Generator(model=bundle).generate(["cat"])
    damage(next(cache.glob("models/*/step.onnx")))
    assert Generator(model=bundle).generate(["cat"]) == first


def test_a_bundle_of_format_1_opens_and_takes_the_controls(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "old")
    fields = json.loads((folder / "bundle.json").read_text())
    fields["base"]["name"] = str(folder / "base")
    (folder / "bundle.json").write_text(json.dumps(fields))
    result = Generator(model=folder).generate(
        ["penguin", "eats", "fish"], exact=True, ordered=True, topic="ice"
    )
    assert re.search(r"penguin.* eats.* fish", result.sentences[0].text)


def test_a_base_with_other_weights_is_refused(bundle, tmp_path):
    with (tmp_path / "base" / "model.safetensors").open("r+b") as weights:
        weights.seek(-1, 2)
        weights.write(b"\x01")
    with pytest.raises(ConceptweaveError, match="hash differs"):
        Generator(model=bundle)


def test_an_interrupted_preparation_is_done_again(bundle, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(prepare, "quantise", interrupt)
        with pytest.raises(KeyboardInterrupt):
            Generator(model=bundle)
    assert Generator(model=bundle).generate(["cat"]).sentences


def test_two_first_runs_prepare_once_and_load_no_pytorch(bundle):
    program = (
        "import sys, conceptweave;"
        "print(conceptweave.Generator(model=sys.argv[1]).generate(['cat']).sentences[0].text);"
        "sys.exit('torch' in sys.modules)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    runs = [subprocess.Popen([sys.executable, "-c", program, bundle], **pipes) for _ in range(2)]
    (first, first_log), (second, second_log) = (run.communicate() for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert first == second
    assert (first_log + second_log).count("Preparing") == 1
