import json
import re

import pytest


def test_words_in_a_sentence_out_with_its_paths(run):
    done = run("generate", "dog", "frisbee", "catch_V", "throw_V", "--explain")
    sentence, *paths = done.stdout.splitlines()
    assert done.returncode == 0
    assert re.fullmatch(r"(?=.*dog)(?=.*frisbee)(?=.*ca[tu])(?=.*thr[oe]w)[A-Z].*\.", sentence)
    assert paths
    assert all(re.search(r"-\w+-", path) for path in paths)


def test_json_lines_keep_their_order_fields_and_bad_rows(run, tmp_path):
    lines = [
        '{"id": 7, "concept_set": "cat_N#sleep_V", "n": 2}',
        '{"concepts": ["dog"',
        '{"id": 9, "concepts": "dog"}',
        '{"concepts": ["horse", "ride_V"], "max_words": 6}',
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    done = run("generate", "--input", tmp_path / "in.jsonl", "--output", tmp_path / "out.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert (done.returncode, done.stdout) == (1, "")
    assert [len(row["sentences"]) for row in rows] == [2, 0, 0, 1]
    assert [row.get("id") for row in rows] == [7, None, 9, None]
    assert rows[1]["input"] == lines[1]
    assert "line 2: error: not valid JSON" in done.stderr
    assert "must be a list" in rows[2]["error"]


def test_text_output_has_one_line_for_each_request(run, tmp_path):
    (tmp_path / "in.txt").write_text("cat sleep_V\ndog_X\nice cream, eat_V\n")
    first, failed, last = run("generate", "--input", tmp_path / "in.txt").stdout.splitlines()
    assert "cat" in first.lower()
    assert failed == ""
    assert "ice cream" in last.lower()


@pytest.mark.parametrize("options", [[], ["--overwrite"], ["--resume"]])
def test_the_input_is_not_lost_if_it_is_also_the_output(run, tmp_path, options):
    (tmp_path / "in.txt").write_text("cat sleep_V\n")
    done = run(
        "generate", "--input", tmp_path / "in.txt", "--output", tmp_path / "in.txt", *options
    )
    assert done.returncode == 2
    assert (tmp_path / "in.txt").read_text() == "cat sleep_V\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "give either concepts"),
        (["dog", "--avoid", "dogs"], "both required and avoided"),
        (["a", "b", "c", "--max-words", "2"], "max_words is 2"),
        (["a"] * 21, "limit of 20"),
        (["猫" * 50] * 3, "limit of 400 bytes"),
        (["dog", "-n", "0"], "from 1 to 10"),
        (["dog", "--graph", "nowhere"], "no graph 'nowhere'"),
        (["dog", "--model", "./nowhere"], "not a model bundle"),
        (["dog", "--device", "abacus"], "cannot use the device"),
        (["dog", "--format", "xlsx"], "needs --output"),
        (["dog", "--resume"], "needs the --output"),
        (["--input", "nowhere.txt"], "nowhere.txt"),
    ],
)
def test_bad_usage_names_its_cause(run, arguments, cause):
    done = run("generate", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
