"""`conceptweave serve`."""

import socket
from typing import Annotated

import typer

from conceptweave import progress
from conceptweave.cli.options import DeviceOption, EffortOption, GraphOption, ModelOption
from conceptweave.errors import ConceptweaveError, needs_extra
from conceptweave.generator import Generator

_MAX_CONNECTIONS = 1000


def serve(
    host: Annotated[
        str, typer.Option(help="Any other address opens it to the network, with no password.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    effort: EffortOption = "balanced",
    model: ModelOption = "default",
    graph: GraphOption = "embedded",
    device: DeviceOption = "cpu",
) -> None:
    """Serve a page and a JSON API."""
    with needs_extra("serve", "serving"):
        import asyncio

        import uvicorn

        from conceptweave.server.app import make_app
        from conceptweave.server.guard import LOOPBACK
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise ConceptweaveError(
            f"cannot listen on {host}, port {port}: {error}; try another --port"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    generator = Generator(model=model, graph=graph, effort=effort, device=device)
    asyncio.run(generator.generate_async(["ready"]))  # so that no caller waits for it to load
    app = make_app(generator, local=host in LOOPBACK)
    address = f"[{host}]" if ":" in host else host
    progress.say(f"Serving on http://{address}:{listener.getsockname()[1]}; Ctrl-C stops it")
    config = uvicorn.Config(app, log_level="warning", limit_concurrency=_MAX_CONNECTIONS)
    uvicorn.Server(config).run([listener])
