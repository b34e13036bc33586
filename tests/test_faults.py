"""What the machine may do to a command: each fault names its cause, and a second try succeeds."""

import resource
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "conceptweave"]


def run_limited(folder, arguments, limit, size):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=folder,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(limit, (size, size)),
    )


@pytest.mark.usefixtures("cache")
@pytest.mark.parametrize(
    "command",
    [
        "graph build triples.csv --output out",
        "generate cat --model {model}",
        "train own.txt --model {model} --epochs 1 --output out",
    ],
)
def test_a_full_disk_is_named_and_leaves_nothing_that_looks_whole(
    run, tiny_bundle, tmp_path, monkeypatch, command
):
    (tmp_path / "triples.csv").write_text("".join(f"a{i},IsA,b{i}\n" for i in range(5000)))
    (tmp_path / "own.txt").write_text("The farmer reads a letter.\n")
    arguments = command.format(model=tiny_bundle).split()
    failed = run_limited(tmp_path, arguments, resource.RLIMIT_FSIZE, 30_000)
    assert failed.returncode == 2
    assert "make room" in failed.stderr
    assert not (tmp_path / "out").exists()
    monkeypatch.chdir(tmp_path)
    assert run(*arguments).returncode == 0


@pytest.mark.usefixtures("generator")
def test_a_job_that_fills_its_disk_is_resumed(run, tmp_path):
    (tmp_path / "in.txt").write_text("cat sleep_V\n" * 40)
    job = ["generate", "--input", tmp_path / "in.txt", "--output", tmp_path / "out.txt"]
    assert "with --resume" in run_limited(tmp_path, job, resource.RLIMIT_FSIZE, 9000).stderr
    assert "40 of 40" in run(*job, "--resume").stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the cap")
@pytest.mark.usefixtures("generator")
def test_huge_rows_are_refused_under_a_memory_cap(tmp_path):
    (tmp_path / "in.txt").write_text(f"{'a' * 10**6}\n{'dog ' * 10**6}\ndog\n")
    done = run_limited(tmp_path, ["generate", "--input", "in.txt"], resource.RLIMIT_DATA, 2 * 10**9)
    assert "longer than 60 characters" in done.stderr
    assert "limit of 20" in done.stderr
    assert "1 of 3 rows" in done.stderr


@pytest.mark.usefixtures("generator")
def test_a_closed_pipe_ends_the_command_quietly(tmp_path):
    (tmp_path / "in.txt").write_text("cat\n" * 3)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "generate", "--input", tmp_path / "in.txt"], **pipes) as job:
        job.stdout.close()
        assert job.stderr.read() == b""
    assert job.returncode == 1


@pytest.mark.usefixtures("cache")
def test_a_first_run_without_the_hub_says_what_it_needs(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    done = subprocess.run([*COMMAND, "generate", "cat"], capture_output=True, text=True)
    assert done.returncode == 2
    assert "which the first run needs" in done.stderr


def test_the_runtimes_telemetry_is_off_before_it_is_imported(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    program = """
import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)
sys.addaudithook(watch)
import conceptweave
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "1\n"
