import hashlib
import http.server
import io
import json

import pyarrow
import pyarrow.parquet
import pytest
from huggingface_hub import constants

from conceptweave import ConceptweaveError
from conceptweave.files.scenes import read_scenes
from conceptweave.paper.commongen import find_commongen

pytestmark = pytest.mark.usefixtures("cache")


def parquet(*rows):
    table = pyarrow.Table.from_pylist([{"concepts": c.split(), "target": t} for c, t in rows])
    pyarrow.parquet.write_table(table, buffer := io.BytesIO())
    return buffer.getvalue()


FILES = {
    "data/train-00000-of-00001.parquet": parquet(
        ("cat nap", "A cat naps."), ("cat nap", "Cats nap.")
    ),
    "data/validation-00000-of-00001.parquet": parquet(("dog run", "A dog runs.")),
    "data/test-00000-of-00001.parquet": parquet(("owl fly", "")),
}


@pytest.fixture
def hub(serve, tmp_path, monkeypatch):
    """A stand-in for the hub on the loopback address. Returns the files that it has."""
    files = dict(FILES)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            listing = [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in files]
            body = files.get("/".join(self.path.split("/")[-2:]), json.dumps(listing).encode())
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("X-Repo-Commit", "0" * 40)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    url = serve(Handler)
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", url)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    return files


def test_commongen_is_downloaded_by_name_once_and_grouped_by_concept_set(hub):
    train, dev = find_commongen("commongen")
    assert [scene.sentences for scene in read_scenes(train)] == [("A cat naps.", "Cats nap.")]
    assert [concept.text for concept in read_scenes(dev)[0].concepts] == ["dog", "run"]
    hub.clear()
    assert find_commongen("commongen") == (train, dev)


def test_a_missing_split_is_an_error(hub):
    del hub["data/validation-00000-of-00001.parquet"]
    with pytest.raises(ConceptweaveError, match="no validation split"):
        find_commongen("commongen")
