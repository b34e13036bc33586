import subprocess
import sys

import pytest
import torch

from conceptweave import ConceptweaveError, Generator
from conceptweave.runtime.bundle import Bundle
from conceptweave.training import batches, loop, losses

pytestmark = pytest.mark.usefixtures("cache")


def test_a_trained_bundle_writes_what_it_was_taught(tiny_bundle):
    result = Generator(model=tiny_bundle).generate(["penguin", "fish", "eat_V"])
    assert result.sentences[0].text == "The penguin eats a fish on the ice."


def test_a_resumed_run_ends_where_an_unbroken_one_does(train_tiny, tmp_path, monkeypatch):
    unbroken = train_tiny(tmp_path / "unbroken", epochs=6)
    make, seen = batches.Batcher.__call__, []

    def interrupted_once(self, examples, seed):
        seen.append(seed)
        if seen == [0, 1, 2, 3]:
            raise KeyboardInterrupt
        return make(self, examples, seed)

    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(batches.Batcher, "__call__", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        train_tiny(tmp_path / "resumed", epochs=6)
    with pytest.raises(ConceptweaveError, match="other data or settings"):
        train_tiny(tmp_path / "resumed", epochs=7)
    resumed = train_tiny(tmp_path / "resumed", epochs=6)
    assert seen == [0, 1, 2, 3, 3, 4, 5]
    adapter = "adapter.safetensors"
    assert (resumed / adapter).read_bytes() == (unbroken / adapter).read_bytes()


def test_the_command_tunes_a_bundle_on_plain_sentences(run, tiny_bundle, tmp_path):
    (tmp_path / "own.txt").write_text("the farmer reads a letter\n")
    options = ["--model", tiny_bundle, "--epochs", 40, "--batch-size", 2, "--learning-rate", 0.005]
    assert (
        run("train", tmp_path / "own.txt", "--output", tmp_path / "own", *options).returncode == 0
    )
    written = run("generate", "farmer", "letter", "--model", tmp_path / "own")
    assert written.stdout == "The farmer reads a letter.\n"


def test_a_correction_ranks_its_sentence_above_the_rejected_one(run, tiny_bundle, tmp_path):
    wrong, right = "The penguin eats a fish on the ice.", "The penguin eats a fish in the park."
    (tmp_path / "own.csv").write_text(f"words,sentence,rejected\npenguin fish,{right},{wrong}\n")
    options = ["--model", tiny_bundle, "--epochs", 30, "--batch-size", 2, "--learning-rate", 0.003]
    run("train", tmp_path / "own.csv", "--output", tmp_path / "own", *options)
    for model, text in ((tiny_bundle, wrong), (tmp_path / "own", right)):
        assert run("generate", "penguin", "fish", "--model", model).stdout == f"{text}\n"


def test_a_rejected_sentence_is_pushed_down_and_never_learned():
    logits = torch.zeros(6, 4, requires_grad=True)
    wanted = batches.Wanted(torch.tensor([0, 1, 2, 0, 3, 2]), lengths=[3, 3], betters=[0])
    losses.sentence_loss(lambda: logits, (), wanted).backward()
    slopes = logits.grad[range(6), wanted.columns]
    assert (slopes[:3] < 0).all()
    assert (slopes[3:] > 0).all()


def test_a_student_has_fewer_layers_and_writes_as_its_teacher(train_tiny, tiny_bundle, tmp_path):
    student = train_tiny(
        tmp_path / "student",
        base=None,
        model=str(tiny_bundle),
        student_layers=1,
        learning_rate=0.003,
    )
    assert Bundle.open(student).network.decoder_layers == 1
    result = Generator(model=student).generate(["penguin", "fish", "eat_V"])
    assert result.sentences[0].text == "The penguin eats a fish on the ice."


def test_two_processes_train_one_bundle(tiny_bundle, tmp_path):
    (tmp_path / "own.csv").write_text("id,sentence\n1,the farmer reads a letter\n")
    launch = "accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_ip 127.0.0.1"
    options = f"--model {tiny_bundle} --epochs 80 --batch-size 2 --learning-rate 0.005"
    command = f"-m {launch} -m conceptweave train own.csv --output own {options}"
    done = subprocess.run(
        [sys.executable, *command.split()], cwd=tmp_path, capture_output=True, text=True
    )
    assert "Training for 20 steps" in done.stderr
    result = Generator(model=tmp_path / "own").generate(["farmer", "letter"])
    assert result.sentences[0].text == "The farmer reads a letter."


def test_an_existing_bundle_is_not_written_over(train_tiny, tiny_bundle):
    with pytest.raises(ConceptweaveError, match="already exists"):
        train_tiny(tiny_bundle)
