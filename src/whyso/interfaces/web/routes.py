"""The server's routes. A request names entries and assets, never a path."""

from collections.abc import Callable
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from whyso.base import secrets
from whyso.base.errors import SecretError, UsageError, WhysoError
from whyso.base.vocabulary import REVIEWED_LAYERS, Layer, State
from whyso.interfaces.web import actions, charts, hits
from whyso.interfaces.web.pages import ASSETS, ENTRIES_A_PAGE, WORDS, Pages
from whyso.operations.history.touched import touched_by
from whyso.operations.journal import rulings
from whyso.operations.lookup import browse, recall
from whyso.operations.review import chain_view, inbox, queue_history
from whyso.operations.workspace import Workspace

_LANGUAGE_COOKIE = "whyso-language"
_MEDIA_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_INDEXED_LAYERS = [layer for layer in Layer if layer != Layer.RAW]
_HITS, _MOST_HITS = 20, 500
_NEWEST = 5

Context = dict[str, Any]


class Routes:
    def __init__(self, workspace: Workspace, token: str, language: str | None) -> None:
        self._workspace, self._token, self._usual_language = workspace, token, language
        self._pages = {each: Pages(workspace.root, each) for each in WORDS}

    def app(self) -> Starlette:
        routes = [
            Route("/", self._page("inbox", self.inbox)),
            Route("/search", self._page("search", self.search)),
            Route("/timeline", self._page("timeline", self.timeline)),
            Route("/decisions/{id:path}", self._page("decision", self.decision)),
            Route("/code/{id:path}", self.code),
            Route("/version", self.version),
            Route("/actions/{verb}", self.act, methods=["POST"]),
            Route("/static/{name}", self.asset),
        ]
        handlers = dict.fromkeys((404, WhysoError, OSError), self.fail)
        return Starlette(routes=routes, exception_handlers=handlers)

    def warm_up(self) -> None:
        """Do now what would make the first request slow."""
        inbox.groups(self._workspace)
        recall.recall(self._workspace, "why 缓存", layers=_INDEXED_LAYERS)

    def inbox(self, request: Request) -> Context:
        groups = inbox.groups(self._workspace)
        newest = [] if any(g.total for g in groups) else browse.list_entries(self._workspace, n=_NEWEST)
        return {"groups": groups, "newest": newest, "chart": self._chart()}

    def search(self, request: Request) -> Context:
        asked = {key: request.query_params.get(key, "") for key in ("q", "layer", "state", "since", "until")}
        query, n = asked["q"], min(_number(request, "n", _HITS), _MOST_HITS)
        wanted: dict[str, Any] = {"since": asked["since"], "until": asked["until"], "n": n}
        wanted |= {"layers": asked["layer"] or _INDEXED_LAYERS, "states": asked["state"]}
        if asked["layer"] == Layer.RAW:
            raise UsageError("The page does not show transcripts. Use `whyso recall --raw`.")
        if query.strip():
            # Someone who filters by state wants the entries in that state, not those that replaced them.
            found = recall.recall(self._workspace, query, prefix=True, all=bool(asked["state"]), **wanted)
        else:
            query, found = "", browse.list_entries(self._workspace, **wanted)
        more = n * 2 if len(found) == n < _MOST_HITS else 0
        return {"asked": asked, "hits": [hits.hit(e, query) for e in found], "more": more, "states": State}

    def timeline(self, request: Request) -> Context:
        page, layers = _number(request, "page", 1), (*REVIEWED_LAYERS, Layer.SESSION)
        offset = (page - 1) * ENTRIES_A_PAGE
        entries = browse.list_entries(self._workspace, layers=layers, n=ENTRIES_A_PAGE + 1, offset=offset)
        return {"entries": entries, "page": page, "chart": self._chart() if page == 1 else None}

    def decision(self, request: Request) -> Context:
        if not (story := chain_view.story(self._workspace, request.path_params["id"])):
            raise HTTPException(404)
        return {"story": story}

    def code(self, request: Request) -> Response:
        """Apart from the decision's page, because it waits for git."""
        touched = touched_by(self._workspace, browse.show(self._workspace, request.path_params["id"]).entry)
        return HTMLResponse(self._pages[self._language(request)].render("code", touched=touched))

    def version(self, request: Request) -> Response:
        return PlainTextResponse(inbox.status(self._workspace).version)

    async def act(self, request: Request) -> Response:
        verb, order = request.path_params["verb"], actions.read(await request.body())
        return JSONResponse(await run_in_threadpool(actions.perform, self._workspace, verb, order))

    async def asset(self, request: Request) -> Response:
        name = request.path_params["name"]
        if name not in ASSETS:
            raise HTTPException(404)
        return Response(ASSETS[name], media_type=_MEDIA_TYPES[name.rpartition(".")[2]])

    def fail(self, request: Request, error: Exception) -> Response:
        language = self._language(request)
        is_closed, is_missing = isinstance(error, rulings.ClosedError), isinstance(error, HTTPException)
        status = 404 if is_missing else 400 if isinstance(error, UsageError) else 409
        own_words = "not_found" if is_missing else "secret" if isinstance(error, SecretError) else ""
        message = WORDS[language][own_words] if own_words else secrets.mask(str(error))
        if request.method == "POST":
            return JSONResponse({"error": message, "closed": is_closed}, status)
        return HTMLResponse(self._pages[language].render("failure", message=message), status)

    def _page(self, name: str, read: Callable[[Request], Context]) -> Callable[[Request], Response]:
        def respond(request: Request) -> Response:
            # Before the entries are read, so that a change in between shows at the next poll.
            status, language = inbox.status(self._workspace), self._language(request)
            page = self._pages[language].render(name, status=status, token=self._token, **read(request))
            response = HTMLResponse(page)
            if "language" in request.query_params:
                response.set_cookie(_LANGUAGE_COOKIE, language, max_age=365 * 86_400, samesite="strict")
            return response

        return respond

    def _language(self, request: Request) -> str:
        wishes = (
            request.query_params.get("language"),
            request.cookies.get(_LANGUAGE_COOKIE),
            self._usual_language,
            *(tag.strip()[:2].lower() for tag in request.headers.get("accept-language", "").split(",")),
        )
        return next((wish for wish in wishes if wish and wish in WORDS), "en")

    def _chart(self) -> charts.Chart | None:
        return charts.chart(queue_history.queue_levels(self._workspace))


def _number(request: Request, name: str, default: int) -> int:
    given = request.query_params.get(name, "")
    return max(int(given), 1) if given.isdecimal() and len(given) < 7 else default
