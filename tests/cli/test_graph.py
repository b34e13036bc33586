import json


def test_a_built_index_gives_its_paths_to_both_commands(run, tmp_path):
    (tmp_path / "dump.csv").write_text('/a/\t/r/Desires\t/c/en/otter\t/c/en/clam\t{"weight": 1}\n')
    index, expected = tmp_path / "index", [["otter", "Desires", "clam"]]
    assert run("graph", "build", tmp_path / "dump.csv", "--output", index).returncode == 0
    for command in (["graph", "paths"], ["generate"]):
        done = run(*command, "clams", "otter", "--graph", index, "--format", "jsonl")
        assert json.loads(done.stdout)["paths"] == expected
