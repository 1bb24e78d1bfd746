"""The reader's language, for each request."""

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from whyso.base import messages

COOKIE = "whyso-language"
_LANGUAGES = ("en", "zh")


def in_readers_language(app: ASGIApp, usual: str | None) -> ASGIApp:
    """The switch on the page comes first, then `usual`, then the browser's wishes."""

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        accepted = (tag.strip()[:2].lower() for tag in request.headers.get("accept-language", "").split(","))
        wishes = (request.query_params.get("language"), request.cookies.get(COOKIE), usual, *accepted)
        language = next((wish for wish in wishes if wish and wish in _LANGUAGES), "en")
        with messages.spoken(lambda: language):
            await app(scope, receive, send)

    return respond
