import pytest

from conceptweave import ConceptweaveError
from conceptweave.knowledge.triples import read_triples


def read(tmp_path, text):
    (tmp_path / "own.csv").write_bytes(text.encode())
    return [assertion[:4] for assertion in read_triples(tmp_path / "own.csv")]


@pytest.mark.parametrize(
    "text",
    [
        "sea lion,AtLocation,café",
        "id,start,relation,end,note\n7,sea lion,AtLocation,café,seen",
        "Our graph\n\nstart,relation,end\nsea lion,AtLocation,café",
        "source,target,type\nsea lion,café,AtLocation",
        "\ufeffSubject;Relation;Object;Weight\r\n\r\nsea_lion;at location;café;1,0\r\n;;;\r\n",
        '"sea lion"\tAtLocation\t café \t\n',
    ],
)
def test_triples_read_the_same_however_they_were_saved(tmp_path, text):
    assert read(tmp_path, text) == [("sea lion", "AtLocation", "café", 1)]


@pytest.mark.parametrize("row", ["dog,IsA", "dog,,pet", "dog,IsA,pet,heavy", "dog,IsA,pet,-1"])
def test_a_bad_row_is_refused_with_its_line(tmp_path, row):
    with pytest.raises(ConceptweaveError, match="line 2"):
        read(tmp_path, f"cat,IsA,pet\n{row}\n")
