import csv
import json
import re
import zipfile

import openpyxl
import pyarrow
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from conceptweave import ConceptweaveError, RequestError
from conceptweave.files.predictions import read_predictions
from conceptweave.files.requests import read_requests, request_in
from conceptweave.files.rows import Row, TableHints
from conceptweave.files.scenes import by_concept_set, read_scenes
from conceptweave.request import request_from_row

WANTED = [["ice cream", "melt_V"], ["café", "1999"]]


def concepts(path, **hints):
    entries = read_requests(path, TableHints(**hints))
    return [list(map(str, request_from_row(e.request, {}).concepts)) for e in entries]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'id,concepts\n1,"ice cream, melt_V"\n2,café 1999\n'),
        (
            "a.CSV",
            "\ufeffUnit 3;\r\n;\r\nID; CONCEPTS \r\n1;ice cream, melt (verb)\r\n;\r\n2;café#1999",
        ),
        ("a.csv", "sep=,\nWord 1,Word 2,note\nice cream,melt_v,\ncafé,1999,x\n"),
        ("a.csv", "Vocabulary\nWords\nice cream, melt (v.)\ncafé; 1999\n"),
        ("a.csv", "ice cream,melt_V\ncafé,1999\n"),
        ("a.tsv", "concept_set\tnote\nice cream#melt_V\ta, b\ncafé#1999\t\n"),
        ("a.csv", 'concepts,id\n"[\'ice cream\', \'melt_V\']",1\n"[""café"", ""1999""]",2\n'),
        ("a.json", '[\n {"concepts": ["ice cream", "melt_V"]},\n ["café", "1999"]\n]'),
        ("a.json", '{"concepts": ["ice cream", "melt_V"]}\n{"Words": "café 1999"}\n'),
        ("a.csv", 'Vocabulary\nTerm,Autumn\nweek,words\n1,"ice cream, melt_V"\n2,café 1999'),
        ("a.csv", 'words\n"ice cream" melt_V\n"café, 1999"\n'),
        ("a.txt", "week\twords\n1\tice cream; melt_V\n2\tcafé 1999\n"),
        ("a.txt", "1. ice cream, melt_V\n• café 1999\n"),
        ("a.txt", '"ice cream" melt (Verb)\ncafé 1999'),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert concepts(tmp_path / name) == WANTED


def test_workbooks_and_parquet(tmp_path):
    rows = [["Week 2"], [], ["A", "B"], ["ice cream", "melt_V"], ["café", 1999.0]]
    assert concepts(workbook(tmp_path / "a.xlsx", one=rows), columns=["a", "b"]) == WANTED
    parquet.write_table(pyarrow.table({"concepts": WANTED}), tmp_path / "a.parquet")
    assert concepts(tmp_path / "a.parquet") == WANTED


def test_options_may_be_typed_in_cells(tmp_path):
    (tmp_path / "a.csv").write_text("words,N,Max words,avoid,exact\ndog,2,,cat; park,Yes\n")
    (entry,) = read_requests(tmp_path / "a.csv")
    request = request_from_row(entry.request, {"max_words": 9})
    assert (request.n, request.max_words, request.exact) == (2, 9, True)
    assert request.finds_avoided("parks")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"id,text\n1,dog cat\n", "--column.*--no-header"),
        ("a.csv", b"words,keywords\ndog,cat\n", "could each hold.*--column"),
        ("a.csv", b'concepts\ndog\n"cat\nhen\n', "line 3: a quotation mark"),
        ("a.tsv", b'words\tnote\ncat\t"to do\nhen\t5" nail\n', "line 2: a quotation mark"),
        ("a.csv", b"cat,dog\nword,spell\nfish,sea\n", "--no-header"),
        ("a.csv", b"words" + b",x" * 9999, "limit of 2,000"),
        ("a.xlsx", b"PK\x03\x04cut short", "cannot be read as an xlsx"),
        ("a.xls", b"", "save it as xlsx or CSV"),
        ("a.parquet", b"PAR1", "cannot be read as Parquet"),
        ("a.json", b"[" * 100_000, "nested more than"),
    ],
)
def test_what_is_ambiguous_or_damaged_is_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ConceptweaveError, match=cause):
        concepts(tmp_path / name)


def test_one_of_several_sheets_must_be_chosen(tmp_path):
    path = workbook(tmp_path / "a.xlsx", one=[["words"], ["dog"]], two=[["words"], ["cat"]])
    with pytest.raises(ConceptweaveError, match="--sheet"):
        concepts(path)
    assert concepts(path, sheet="TWO") == [["cat"]]


def test_a_formula_gives_its_saved_value_or_else_stays_text(tmp_path):
    rows = [["words", "note"], ["dog", "=1+1"], ["hen"], ["cat", "=2+2"]]
    with zipfile.ZipFile(workbook(tmp_path / "a.xlsx", one=rows)) as unsaved:
        parts = {name: unsaved.read(name) for name in unsaved.namelist()}
    with zipfile.ZipFile(tmp_path / "b.xlsx", "w") as saved:
        for name, part in parts.items():
            saved.writestr(name, re.sub(rb"(?<=2\+2</f>)<v ?(/|></v)>", b"<v>4</v>", part))
    assert [e.fields["note"] for e in read_requests(tmp_path / "b.xlsx")] == ["=1+1", None, 4]


def test_a_data_frames_gap_is_no_word():
    row = Row(1, {"word 1": "dog", "word 2": float("nan"), "topic": float("nan")}, is_cells=True)
    assert request_in(row) == {"concepts": ["dog"], "topic": None}


def test_an_unquoted_comma_fails_its_row_rather_than_dropping_a_word(tmp_path):
    (tmp_path / "a.csv").write_text("id,concepts\n1,dog, cat\n")
    (entry,) = read_requests(tmp_path / "a.csv")
    assert "more cells than the header" in str(entry.request)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(["csv", "tsv", "json", "jsonl", "txt"]),
    st.lists(
        st.sampled_from([*',;\t\n\r"#[]{}:_ \0é1', "concepts", "word 1", "n", "(verb)", "['a']"])
    ),
)
def test_any_text_is_read_or_refused(tmp_path, suffix, parts):
    (path := tmp_path / f"a.{suffix}").write_text("".join(parts), "utf-8")
    try:
        entries = list(read_requests(path))
    except ConceptweaveError as error:
        entries = [] if str(error) else None
    assert all(isinstance(entry.request, dict | RequestError) for entry in entries)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet", "json", "jsonl"])
def test_output_keeps_the_users_columns_and_text_stays_text(run, tmp_path, suffix):
    (tmp_path / "in.csv").write_text("note,words,error\n=1+1,cat sleep_V,mine\n-3,dog_X,\n")
    output = tmp_path / f"out.{suffix}"
    done = run("generate", "--input", tmp_path / "in.csv", "--output", output)
    assert done.returncode == 1
    assert "1 of 2 rows got a sentence, and 1 failed" in done.stderr
    first, failed = read_predictions(output)
    assert "cat" in first.lower()
    assert failed == ""
    if suffix == "xlsx":
        sheet = openpyxl.load_workbook(output).active
        assert (sheet["A2"].value, sheet["A2"].data_type, sheet["C2"].value) == (
            "=1+1",
            "s",
            "mine",
        )
    elif suffix == "csv":
        rows = list(csv.DictReader(output.read_text("utf-8-sig").splitlines()))
        assert [row["note"] for row in rows] == ["'=1+1", "-3"]
        assert (rows[0]["error"], rows[0]["error (2)"]) == ("mine", "")
    elif suffix == "json":
        assert json.loads(output.read_text())[0]["input_error"] == "mine"


def test_commongen_reads_the_same_in_its_three_layouts(tmp_path):
    rows = [(["cat", "nap"], "A cat naps."), (["cat", "nap"], "Cats nap."), (["dog"], "Dogs run.")]
    (tmp_path / "dev.jsonl").write_text(
        '{"concept_set": "cat#nap", "scene": ["A cat naps.", "Cats nap."]}\n'
        '{"concept_set": "dog", "scene": ["Dogs run."]}\n'
    )
    (tmp_path / "dev.src_alpha.txt").write_text("".join(f"{' '.join(c)}\n" for c, _ in rows))
    (tmp_path / "dev.tgt.txt").write_text("".join(f"{text}\n" for _, text in rows))
    table = pyarrow.Table.from_pylist([{"concepts": c, "target": text} for c, text in rows])
    parquet.write_table(table, tmp_path / "dev.parquet")
    for name in ("dev.tgt.txt", "dev.parquet"):
        merged = by_concept_set(read_scenes(tmp_path / name))
        assert list(merged.values()) == read_scenes(tmp_path / "dev.jsonl")
