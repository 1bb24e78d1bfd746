"""What every request must pass before it reaches a route, and the headers on every reply."""

from hmac import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whyso.interfaces.web.pages import CONTENT_POLICY, WORDS

TOKEN_HEADER = "x-whyso-token"
_HEADERS = {
    "content-security-policy": f"{CONTENT_POLICY}; connect-src 'self'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cache-control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token
        self._cookie = f"whyso-{port}"
        names = ("127.0.0.1", "localhost")
        self._hosts = {f"{name}:{port}" for name in names} | set(names if port == 80 else ())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        refusal = self._refusal(request)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if not refusal and "token" in request.query_params:
                    headers.append(
                        "set-cookie", f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Strict"
                    )
            await send(message)

        reason = "\n\n".join(words[refusal] for words in WORDS.values()) if refusal else ""
        await (PlainTextResponse(reason, 403) if refusal else self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> str:
        """The key of the words that say why not; empty for a request that may pass."""
        host = request.headers.get("host", "").lower()
        if host not in self._hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return "foreign"
        offered = [request.headers.get(TOKEN_HEADER, "")]
        # A page on another local port can make the browser send the cookie, but not the header.
        if request.method in ("GET", "HEAD"):
            offered += [request.query_params.get("token", ""), request.cookies.get(self._cookie, "")]
        is_known = any(compare_digest(each.encode(), self._token.encode()) for each in offered)
        return "" if is_known else "no_token"
