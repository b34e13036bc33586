import functools
import gzip
import hashlib
import http.server

import pytest

from conceptweave import ConceptweaveError
from conceptweave.knowledge import conceptnet
from conceptweave.knowledge.sources import build_graph, open_graph
from conceptweave.knowledge.store import Assertion

pytestmark = pytest.mark.usefixtures("cache")

EDGES = [
    ("CapableOf", "/c/en/otter/n/wn/animal", "/c/en/swim/v/wikt/en_1", 2.5),
    ("dbpedia/genre", "/c/en/jazz_band", "/c/en/café", 0.5),
    ("Synonym", "/c/fr/loutre", "/c/en/otter", 1),
    ("ExternalURL", "/c/en/otter", "http://example.org/c/en/otter", 1),
    ("RelatedTo", "/c/en/otter", "/c/en/otter/n", 1),
]
DUMP = "".join(
    f'/a/[/r/{name}/,{start}/,{end}/]\t/r/{name}\t{start}\t{end}\t{{"weight": {weight}}}\n'
    for name, start, end, weight in EDGES
).encode()
PACKED = gzip.compress(DUMP)


@pytest.fixture
def dump(tmp_path):
    (tmp_path / "dump.csv.gz").write_bytes(PACKED)
    return tmp_path / "dump.csv.gz"


@pytest.fixture
def server(serve, dump, monkeypatch):
    """Serves `dump` as the official file."""
    url = serve(functools.partial(http.server.SimpleHTTPRequestHandler, directory=dump.parent))
    monkeypatch.setattr(conceptnet, "URL", f"{url}/{dump.name}")
    monkeypatch.setattr(conceptnet, "SHA256", hashlib.sha256(PACKED).hexdigest())


def test_only_english_edges_are_read_with_their_weights_and_tags(dump):
    assert list(conceptnet.read_dump(dump))[:-1] == [
        Assertion("otter", "CapableOf", "swim", 2.5, "N", "V"),
        Assertion("jazz band", "dbpedia/genre", "café", 0.5),
    ]


def test_a_dump_opens_like_its_index_without_self_loops(dump, tmp_path):
    for graph in (open_graph(dump), build_graph(dump, tmp_path / "index")):
        assert (graph.node_count, graph.edge_count) == (4, 2)
        assert graph.name(graph.find("café")) == "café"


@pytest.mark.parametrize(
    ("name", "content"), [("a.gz", PACKED[:-20]), ("a.csv", DUMP[:-9]), ("a.csv", b"")]
)
def test_a_cut_dump_is_refused_and_leaves_no_index(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ConceptweaveError, match=r"cut short|no English edges|holds no triples"):
        build_graph(tmp_path / name, tmp_path / "out" / "index")
    assert not list((tmp_path / "out").iterdir())


def test_an_index_from_a_later_release_is_refused(dump, tmp_path):
    build_graph(dump, tmp_path / "index")
    (tmp_path / "index" / "graph.json").write_text('{"format": 99}')
    with pytest.raises(ConceptweaveError, match="upgrade"):
        open_graph(tmp_path / "index")


@pytest.mark.usefixtures("server")
def test_conceptnet_is_downloaded_once(dump):
    assert open_graph("conceptnet").edge_count == 2
    dump.unlink()
    assert open_graph("conceptnet").edge_count == 2


@pytest.mark.usefixtures("server")
def test_a_download_with_the_wrong_checksum_is_refused_and_can_be_tried_again(dump):
    dump.write_bytes(gzip.compress(DUMP * 2))
    with pytest.raises(ConceptweaveError, match="SHA256"):
        open_graph("conceptnet")
    dump.write_bytes(PACKED)
    assert open_graph("conceptnet").edge_count == 2
