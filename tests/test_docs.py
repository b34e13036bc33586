"""The manual's examples run. Those in `console` blocks need data that a test does not have."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["teachers.md", "bulk.md", "evaluation.md", "generating.md"])
def test_commands(examples, page, tmp_path):
    script = "\n".join(examples(page, "sh"))
    assert "conceptweave" in script
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, check=True
    )


def test_python(examples, capsys):
    exec("\n".join(examples("python.md", "python")), {})
    assert "frisbee" in capsys.readouterr().out
