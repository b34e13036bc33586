import dataclasses
import subprocess
import sys

import hypothesis
import pytest

from conceptweave import Generator

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

SENTENCES = [
    "A dog catches a ball in the park.",
    "The boy throws a ball to his dog.",
    "A girl reads a book under the tree.",
    "The cat sleeps on a warm sofa.",
    "A farmer waters the plants in his garden.",
    "The penguin eats a fish on the ice.",
    "Two children eat ice cream at the beach.",
    "A woman writes a letter with her pen.",
]


@pytest.fixture(scope="session")
def sentences():
    return SENTENCES


@pytest.fixture(scope="session")
def generator():
    """The shipped model. Its base is downloaded and prepared on the first run."""
    return Generator()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache folder."""
    monkeypatch.setenv("CONCEPTWEAVE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def run(capsys, monkeypatch):
    """Runs the command in this process."""
    from conceptweave.cli.main import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["conceptweave", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return subprocess.CompletedProcess(arguments, ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def tiny_base(tmp_path_factory):
    """A folder with a random two-layer BART and a byte-level tokenizer."""
    import tokenizers
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("base")
    tokenizer = tokenizers.ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(
        [f" {sentence}" for sentence in SENTENCES], min_frequency=1,
        special_tokens=["<s>", "<pad>", "</s>"], show_progress=False,
    )  # fmt: skip
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    config = transformers.BartConfig(
        vocab_size=tokenizer.get_vocab_size(), d_model=64, init_std=0.1,
        encoder_layers=2, encoder_attention_heads=2, encoder_ffn_dim=96,
        decoder_layers=2, decoder_attention_heads=2, decoder_ffn_dim=96,
    )  # fmt: skip
    transformers.BartModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def train_tiny(tiny_base):
    """Trains a bundle on `SENTENCES`, with any changes to the settings."""
    from conceptweave.language.scene import Scene
    from conceptweave.training.corpus import gather
    from conceptweave.training.train import Settings, train

    def train_tiny(output, **changes):
        settings = Settings(base=str(tiny_base), epochs=150, batch_size=8, learning_rate=0.01)
        train(
            gather([Scene((), tuple(SENTENCES))]), output, dataclasses.replace(settings, **changes)
        )
        return output

    return train_tiny


@pytest.fixture(scope="session")
def tiny_bundle(train_tiny, tmp_path_factory):
    return train_tiny(tmp_path_factory.mktemp("tiny") / "bundle")
