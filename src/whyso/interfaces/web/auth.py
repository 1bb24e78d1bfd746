"""What every request must pass before it reaches a route, and the headers on every reply.

No cookie stands for the token, since browsers send a host's cookies to all of its ports. The page keeps the
token in its origin's storage and sends it in a header.
"""

from hmac import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whyso.base.messages import tr
from whyso.interfaces.web.pages import CONTENT_POLICY

TOKEN_HEADER = "x-whyso-token"
_HEADERS = {
    "content-security-policy": f"{CONTENT_POLICY}; connect-src 'self'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cache-control": "no-store",
}
_ENTRANCE = '<!doctype html><meta charset="utf-8"><script src="/static/enter.js"></script>'


class Guard:
    """`ticket` opens one page in place of the token. It is for a command line, which other users can read."""

    def __init__(self, app: ASGIApp, token: str, ticket: str, port: int) -> None:
        self._app, self._token, self._ticket = app, token, ticket
        names = ("127.0.0.1", "localhost")
        self._hosts = {f"{name}:{port}" for name in names} | set(names if port == 80 else ())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._refusal(Request(scope)) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        if host not in self._hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse(tr("whyso answers only its own page, at 127.0.0.1 or localhost."), 403)
        if self._is_allowed(request):
            return None
        if "text/html" in request.headers.get("accept", ""):
            return HTMLResponse(_ENTRANCE, 403)
        message = tr("Open the address that `whyso serve` printed. It holds the token for this run.")
        return PlainTextResponse(message, 403)

    def _is_allowed(self, request: Request) -> bool:
        if _is_same(request.headers.get(TOKEN_HEADER, ""), self._token):
            return True
        if request.method not in ("GET", "HEAD"):
            return False
        offered = request.query_params.get("token", "")
        if self._ticket and _is_same(offered, self._ticket):
            self._ticket = ""
            return True
        # The scripts and styles are whyso's own, and say nothing of the project.
        return _is_same(offered, self._token) or request.scope["path"].startswith("/static/")


def _is_same(offered: str, secret: str) -> bool:
    return compare_digest(offered.encode(), secret.encode())
