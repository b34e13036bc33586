import pytest

from conceptweave import ConceptweaveError
from conceptweave.files.requests import read_requests


def read(tmp_path, content):
    (tmp_path / "requests").write_bytes(content)
    return list(read_requests(tmp_path / "requests"))


@pytest.mark.parametrize(
    "line",
    [
        "ice cream_N, café, eat_V",
        "ice cream_N;café ; eat_V;",
        "ice cream_N\tcafé\teat_V",
        "ice cream_N#café#eat_V",
        '"ice cream"_N, café, eat_V',
        '"ice cream_N" café eat_V',
        "“ice cream”_N  café eat_V ",
        '"ice cream_N","café","eat_V"',
        '{"concepts": ["ice cream_N", "café", "eat_V"]}',
    ],
)
@pytest.mark.parametrize(("start", "end"), [("", ""), ("\ufeff", "\r\n"), ("\n", "\r\r")])
def test_a_line_reads_the_same_however_it_was_typed_and_saved(tmp_path, line, start, end):
    (row,) = read(tmp_path, f"{start}{line}{end}".encode())
    assert row.fields == {"concepts": ["ice cream_N", "café", "eat_V"]}


def test_marks_inside_a_concept_do_not_split_it(tmp_path):
    (row,) = read(tmp_path, b'1,000 C# "Paris, Texas"')
    assert row.fields == {"concepts": ["1,000", "C#", "Paris, Texas"]}


def test_a_stray_byte_fails_only_its_own_row(tmp_path):
    rows = read(tmp_path, b"dog\ncaf\xe9\ncat")
    assert [isinstance(row.request, Exception) for row in rows] == [False, True, False]


@pytest.mark.parametrize("content", ["café".encode("cp1252"), "café".encode("utf-16")])
def test_another_encoding_is_refused(tmp_path, content):
    with pytest.raises(ConceptweaveError, match="not UTF-8"):
        read(tmp_path, content)
