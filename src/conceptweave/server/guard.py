"""Turns away other sites' pages and oversized bodies, before the application sees them."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

MAX_BODY_BYTES = 1_000_000
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Guard:
    """A `local` server answers only to loopback names, so a rebound domain cannot reach it."""

    def __init__(self, app: ASGIApp, *, local: bool) -> None:
        self._app, self._is_local = app, local

    def _refusal(self, headers: Headers) -> tuple[int, str] | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            if self._is_local and urlsplit(f"//{host}").hostname not in LOOPBACK:
                return 403, "this server answers only to localhost"
            if origin and urlsplit(origin).netloc != host:
                return 403, "requests from other sites' pages are refused"
        except ValueError:
            return 400, "the Host or Origin header is malformed"
        if "transfer-encoding" in headers:
            return 411, "give the body's Content-Length"
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return 413, f"the request is over the limit of {MAX_BODY_BYTES:,} bytes"
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http" and (refusal := self._refusal(Headers(scope=scope))):
            app = JSONResponse({"error": refusal[1]}, refusal[0])
        await app(scope, receive, send)
