"""Running the page on a loopback port until the user stops it."""

import contextlib
import gc
import secrets
import socket
import sys
import threading
import webbrowser
import zlib

import uvicorn

from whyso.base.errors import RefusedError, UsageError
from whyso.base.messages import tr
from whyso.interfaces import console
from whyso.interfaces.command import Reply
from whyso.interfaces.web.auth import Guard
from whyso.interfaces.web.language import in_readers_language
from whyso.interfaces.web.routes import Routes
from whyso.operations.workspace import Workspace

_LOOPBACK = "127.0.0.1"
# Below the ports that systems hand out, and clear of those that browsers refuse.
_OWN_PORTS = range(20_000, 30_000)


def serve(workspace: Workspace, port: int | None, language: str | None, *, opens_browser: bool) -> None:
    with _listen(workspace.root, port) as listener:
        port = int(listener.getsockname()[1])
        token, ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24) if opens_browser else ""
        routes = Routes(workspace, token)
        routes.warm_up()
        gc.freeze()  # a full collection would otherwise stall a request now and then
        url = f"http://{_LOOPBACK}:{port}/?token={token}"
        console.show(Reply({"url": url}, url), "--json" in sys.argv)
        sys.stdout.flush()
        console.warn(tr("the review page is at this address until you press Ctrl+C."))
        if opens_browser:
            threading.Thread(target=webbrowser.open, args=(url.replace(token, ticket),), daemon=True).start()
        config = uvicorn.Config(
            in_readers_language(Guard(routes.app(), token, ticket, port), language),
            log_level="error",
            access_log=False,  # it would hold the token
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(root: str, port: int | None) -> socket.socket:
    """By default on a port that follows from the project's path, so that its links outlive a run."""
    if port is not None and not 0 <= port < 2**16:
        raise UsageError("--port takes a number from 0 to 65535.")
    usual = _OWN_PORTS[zlib.crc32(root.encode(errors="replace")) % len(_OWN_PORTS)]
    try:
        listener = socket.create_server((_LOOPBACK, usual if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(root, 0)
        raise RefusedError(
            "Cannot listen on port {port}: {cause}. Choose another, or --port 0 for a free one.",
            port=port,
            cause=error.strerror,
        ) from error
    # Connections inherit this. Without it, a reply's body waits 40 ms for the headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
