"""The routes."""

import asyncio
import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from conceptweave.errors import ConceptweaveError
from conceptweave.files.requests import Entry, read_requests
from conceptweave.files.rows import TABLES, TableHints
from conceptweave.generator import Generator
from conceptweave.server.guard import Guard
from conceptweave.server.schema import Query, Refusal, Reply
from conceptweave.server.worksheet import worksheet

MAX_WAITING = 256  # calls
MAX_WORKSHEET_ROWS = 200
_PAGE = Path(__file__).parent / "page"
_POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'"
_REFUSALS: dict[int | str, dict[str, Any]] = {s: {"model": Refusal} for s in (413, 422, 503)}


def _json(body: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(json.dumps(body), status, headers, media_type="application/json")


def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return _json({"error": f"{'.'.join(map(str, first['loc']))}: {first['msg']}"}, 422)
    return _json({"error": str(error)}, 422)


def _word_list(content: bytes, name: str, hints: TableHints) -> list[Entry]:
    suffix = Path(name).suffix.lower()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(
            folder, "list" + (suffix if suffix in (*TABLES, ".json", ".xls", ".ods") else "")
        )
        path.write_bytes(content)
        try:
            entries = list(islice(read_requests(path, hints), MAX_WORKSHEET_ROWS + 1))
        except ConceptweaveError as error:
            raise ConceptweaveError(str(error).replace(str(path), name)) from error
    if len(entries) > MAX_WORKSHEET_ROWS:
        raise ConceptweaveError(f"{name} has over {MAX_WORKSHEET_ROWS} rows, a worksheet's limit")
    return entries


class _Queue:
    """Counts the calls that wait for sentences. Only the event loop's thread uses it."""

    waiting = 0

    @contextmanager
    def place(self) -> Iterator[None]:
        if self.waiting >= MAX_WAITING:
            raise HTTPException(
                503, "the server is busy; try again in a moment", {"Retry-After": "1"}
            )
        self.waiting += 1
        try:
            yield
        finally:
            self.waiting -= 1


def make_app(generator: Generator, *, local: bool = True) -> FastAPI:
    app = FastAPIOffline(title="conceptweave", version=version("conceptweave"), redoc_url=None)
    app.add_middleware(Guard, local=local)
    app.mount("/page", StaticFiles(directory=_PAGE))
    for kind in (HTTPException, RequestValidationError, ConceptweaveError, ClientDisconnect):
        app.add_exception_handler(kind, _refuse)
    queue = _Queue()

    @app.get("/", include_in_schema=False)
    def page() -> Response:
        return FileResponse(_PAGE / "index.html", headers={"Content-Security-Policy": _POLICY})

    @app.get("/health")
    async def health() -> dict[str, str | int]:
        """The model is ready. `waiting` counts the calls in the queue."""
        return {"status": "ok", "waiting": queue.waiting}

    @app.post("/api/generate", response_model=Reply, responses=_REFUSALS)
    async def generate(query: Query) -> Response:
        """Sentences that use every concept. If the search finds none, `error` says why."""
        with queue.place():
            result = await generator.generate_async(**query.model_dump())
        return _json(result.to_dict() | {"triples": [path.triples() for path in result.paths]})

    @app.post("/api/worksheet", response_class=HTMLResponse, responses=_REFUSALS)
    async def make_worksheet(
        request: Request,
        name: str = "the list",
        column: str = "",
        sheet: str = "",
        header: bool = True,
        simple: bool = False,
    ) -> str:
        """A printable cloze worksheet and its key. The body is a word list, in `name`'s format."""
        hints = TableHints((column,) if column else (), sheet or None, header)
        with queue.place():
            entries = await asyncio.to_thread(_word_list, await request.body(), name, hints)
            settings = {"cloze": True, "n": 1} | ({"simple": True} if simple else {})
            asked = [entry.request for entry in entries]
            asked = [{**each, **settings} if isinstance(each, Mapping) else each for each in asked]
            results = await generator.generate_many_async(asked)
        return worksheet([(e.line, result) for e, result in zip(entries, results, strict=True)])

    return app
