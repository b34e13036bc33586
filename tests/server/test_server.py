import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright

from conceptweave.request import OPTIONS
from conceptweave.server import app
from conceptweave.server.schema import Query


@pytest.fixture(scope="module")
def address():
    command = [sys.executable, "-m", "conceptweave", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        yield next(m[0] for line in server.stderr if (m := re.search(r"http://127[\d.:]+", line)))
        server.terminate()


@pytest.fixture
def client(address):
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        yield client


def test_concurrent_clients_get_what_the_library_gives(client, generator):
    requests = [[noun, verb] for noun in ("cat", "girl", "bird") for verb in ("sing_V", "jump_V")]
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda r: client.post("/api/generate", json={"concepts": r}), requests)
    for request, reply in zip(requests, replies, strict=True):
        assert generator.generate(request).to_dict().items() <= reply.json().items()


def test_health_and_docs(client):
    assert client.get("/health").json()["status"] == "ok"
    assert "/api/generate" in client.get("/openapi.json").json()["paths"]
    assert "https://" not in client.get("/docs").text
    assert set(Query.model_fields) == {"concepts", *OPTIONS}


@pytest.mark.parametrize(
    ("sent", "status", "cause"),
    [
        ({"json": {"concepts": "dog"}}, 422, "concepts"),
        ({"json": {"concepts": ["dog"], "avoid": ["dogs"]}}, 422, "required and avoided"),
        ({"json": {"concepts": ["a"] * 21}}, 422, "limit of 20"),
        ({"json": {"concepts": ["a" * 2_000_000]}}, 413, "limit"),
        ({"content": "[" * 99_999, "headers": {"content-type": "application/json"}}, 400, "body"),
        ({"json": {"concepts": ["dog"]}, "headers": {"origin": "null"}}, 403, "other sites"),
        ({"json": {"concepts": ["dog"]}, "headers": {"host": "other.invalid"}}, 403, "localhost"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(client, sent, status, cause):
    reply = client.post("/api/generate", **sent)
    assert reply.status_code == status
    assert cause in reply.json()["error"]


def test_a_full_queue_asks_the_client_to_come_back(generator, monkeypatch):
    monkeypatch.setattr(app, "MAX_WAITING", 1)
    client = TestClient(app.make_app(generator), base_url="http://localhost")
    for concepts, status in (([], 422), (["dog"], 200), (["cat"], 200)):  # each frees its place
        assert client.post("/api/generate", json={"concepts": concepts}).status_code == status
    monkeypatch.setattr(app, "MAX_WAITING", 0)
    reply = client.post("/api/generate", json={"concepts": ["dog"]})
    assert (reply.status_code, reply.headers["retry-after"]) == (503, "1")


def test_a_worksheet_has_a_key_and_shows_markup_as_text(client):
    content = "Words\ncat sleep_V\n<b>_X\n"
    sheet = client.post("/api/worksheet", params={"name": "list.csv"}, content=content).text
    questions, key = sheet.split("Answer key")
    assert "_____" in questions.partition("<ol>")[2]
    assert "cat" in key
    assert "Line 3: &#x27;&lt;b&gt;_X" in key


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_works_by_keyboard_on_a_phone(address, tmp_path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, fetched = browser.new_page(viewport={"width": 360, "height": 700}), []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(address)
        page.get_by_label("Words", exact=False).first.fill("girl water plant")
        page.get_by_label("water").press("v")
        page.locator("#words").press("Enter")
        sentences = page.locator("#sentences li")
        expect(sentences.nth(1)).to_be_visible(timeout=30_000)
        expect(page.locator("#sentences mark[title=water_V]")).to_have_count(sentences.count())
        expect(page.locator("#paths li").first).to_contain_text("%")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

        page.locator("#words").fill("<i>x</i>_Q")
        page.locator("#words").press("Enter")
        expect(page.locator("#problem")).to_contain_text("<i>x</i>")

        page.locator("#list").fill("cat, sleep (verb)")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").press("Enter")
        assert "Answer key" in download.value.path().read_text()
        assert all(url.removeprefix("blob:").startswith(address) for url in fetched)
