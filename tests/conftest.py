import contextlib
import dataclasses
import http.server
import json
import pathlib
import re
import subprocess
import sys
import threading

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


@pytest.fixture(scope="session")
def examples():
    """The code blocks of one language on a page of the manual."""

    def examples(page, language):
        text = (pathlib.Path(__file__).parents[1] / "docs" / page).read_text("utf-8")
        return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)

    return examples


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache folder."""
    monkeypatch.setenv("CONCEPTWEAVE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def serve(monkeypatch):
    """Starts an HTTP server on the loopback address, and returns its URL."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with contextlib.ExitStack() as servers:

        def serve(handler):
            server = servers.enter_context(http.server.HTTPServer(("127.0.0.1", 0), handler))
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            servers.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_port}"

        yield serve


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
    from conceptweave.training.examples import varied_examples
    from conceptweave.training.settings import TrainingSettings
    from conceptweave.training.train import train

    def train_tiny(output, epochs=150, **changes):
        sentences = gather([Scene((), tuple(SENTENCES))])
        examples = varied_examples(sentences, epochs=epochs, emphasis=1, seed=0)
        settings = TrainingSettings(base=str(tiny_base), batch_size=8, learning_rate=0.01)
        train(examples, output, dataclasses.replace(settings, **changes))
        return output

    return train_tiny


@pytest.fixture(scope="session")
def tiny_bundle(train_tiny, tmp_path_factory):
    return train_tiny(tmp_path_factory.mktemp("tiny") / "bundle")


@pytest.fixture(scope="session")
def tiny_bert():
    """A random two-layer BERT with UniLM's six segment types, and its pieces."""
    import torch
    import transformers

    # Spelled out, since the WordPiece trainer gives another vocabulary at every run.
    text = " ".join(SENTENCES) + ",'-;"
    letters = sorted(set(text) - {" "})
    words = sorted(set(re.findall(r"\w\w+", text)))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *words]
    pieces += [f"##{letter}" for letter in letters]
    pieces += [f"[unused{i}]" for i in range(330 - len(pieces))]
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(pieces), hidden_size=64, num_hidden_layers=2, num_attention_heads=2,
        intermediate_size=96, type_vocab_size=6, layer_norm_eps=0.01, initializer_range=0.1,
    )  # fmt: skip
    model = transformers.BertForMaskedLM(config).eval()
    torch.nn.init.normal_(model.cls.predictions.bias, std=0.3)
    return model, pieces


@pytest.fixture(scope="session")
def unilm_base(tiny_bert, tmp_path_factory):
    """`tiny_bert`, saved as UniLM's checkpoints are."""
    import torch

    (model, pieces), folder = tiny_bert, tmp_path_factory.mktemp("unilm")
    config = model.config.to_dict()
    config["layer_norm_epsilon"] = config.pop("layer_norm_eps")
    del config["model_type"]
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.txt").write_text("\n".join(pieces) + "\n")
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    return folder


@pytest.fixture(scope="session")
def unilm_bundle(train_tiny, unilm_base, tmp_path_factory):
    return train_tiny(tmp_path_factory.mktemp("tiny") / "unilm", base=str(unilm_base))
