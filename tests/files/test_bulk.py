import errno
import itertools

import pytest

from conceptweave import storage
from conceptweave.files.journal import Journal

WORDS = ["cat", "hen", "boat", "sing_V", "red_ADJ", "bad_X"]


@pytest.fixture
def job(run, tmp_path):
    lines = (f"{i},{a} {b}\n" for i, (a, b) in enumerate(itertools.combinations(WORDS, 2)))
    (tmp_path / "in.csv").write_text("id,words\n" + "".join(lines))
    return lambda name, *options: run(
        "generate", "--input", tmp_path / "in.csv", "--output", tmp_path / name, *options
    )


@pytest.fixture
def interrupted(job, tmp_path, monkeypatch):
    """A job whose disk filled in the middle of its sixth row."""
    extend = Journal.extend

    def fill_disk(self, answers):
        extend(self, itertools.islice(answers, 5))
        with (tmp_path / "out.csv.partial").open("a") as file:
            file.write('[{"concepts": ["ca')
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "extend", fill_disk)
        assert "No space left" in job("out.csv").stderr
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.usefixtures("interrupted")
def test_a_resumed_job_equals_an_unbroken_one(job, tmp_path):
    assert "give --resume" in job("out.csv").stderr
    for _ in range(2):  # the second finds it finished
        assert "10 of 15 rows" in job("out.csv", "--resume").stderr
    job("whole.csv")
    assert (tmp_path / "out.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()
    assert not (tmp_path / "out.csv.partial").exists()


@pytest.mark.usefixtures("interrupted")
def test_a_changed_job_is_not_resumed(job, tmp_path):
    assert "its settings changed" in job("out.csv", "--resume", "-n", 2).stderr
    assert "its graph changed" in job("out.csv", "--resume", "--graph", "none").stderr
    (tmp_path / "in.csv").write_text("words\ndog\n")
    assert "its input changed" in job("out.csv", "--resume").stderr
    assert job("out.csv", "--overwrite").returncode == 0


@pytest.mark.usefixtures("interrupted")
def test_a_file_saved_meanwhile_under_the_outputs_name_is_kept(job, tmp_path):
    (tmp_path / "out.csv").write_text("precious")
    assert "already exists" in job("out.csv", "--resume").stderr
    assert (tmp_path / "out.csv").read_text() == "precious"


def test_an_output_is_replaced_only_if_asked(job, tmp_path):
    (tmp_path / "out.csv").write_text("precious")
    assert [job("out.csv", *options).returncode for options in ([], ["--resume"])] == [2, 2]
    assert (tmp_path / "out.csv").read_text() == "precious"
    job("out.csv", "--overwrite")
    assert "sentence" in (tmp_path / "out.csv").read_text()


def test_two_jobs_cannot_write_one_output(job, tmp_path):
    with storage.locked(tmp_path / "out.csv"):
        assert "another process is writing" in job("out.csv").stderr
