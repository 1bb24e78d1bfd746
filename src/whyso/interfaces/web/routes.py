"""The server's routes. A request names entries and assets, never a path."""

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
from whyso.index.catalog import Filter
from whyso.interfaces.web import actions, charts, hits
from whyso.interfaces.web.pages import ASSETS, ENTRIES_A_PAGE, WORDS, Pages
from whyso.operations.history import why
from whyso.operations.journal import rulings
from whyso.operations.lookup import browse, recall
from whyso.operations.review import chain_view, inbox
from whyso.operations.review import queue_history as timeline
from whyso.operations.workspace import Workspace

_LANGUAGE_COOKIE = "whyso-language"
_MEDIA_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_INDEXED_LAYERS = [layer for layer in Layer if layer != "raw"]
_HITS, _MOST_HITS = 20, 500
_NEWEST = 5


class Routes:
    def __init__(self, workspace: Workspace, token: str, language: str | None) -> None:
        self._workspace, self._token, self._usual_language = workspace, token, language
        self._pages = {each: Pages(workspace.root, each) for each in WORDS}

    def app(self) -> Starlette:
        routes = [
            Route("/", self.inbox),
            Route("/search", self.search),
            Route("/timeline", self.timeline),
            Route("/decisions/{id:path}", self.decision),
            Route("/code/{id:path}", self.code),
            Route("/version", self.version),
            Route("/actions/{verb}", self.act, methods=["POST"]),
            Route("/static/{name}", self.asset),
        ]
        return Starlette(
            routes=routes, exception_handlers=dict.fromkeys((404, WhysoError, OSError), self.fail)
        )

    def warm_up(self) -> None:
        """Do now what would make the first request slow."""
        groups = inbox.groups(self._workspace)
        for pages in self._pages.values():
            pages.compile()
            pages.render("inbox", groups=groups, newest=(), chart=None, status=None)
        recall.recall(self._workspace, "why 缓存", layers=_INDEXED_LAYERS)

    def inbox(self, request: Request) -> Response:
        with self._workspace.index.open() as catalog:
            groups = inbox.groups(self._workspace)
            newest = [] if any(group.total for group in groups) else catalog.newest(Filter(), _NEWEST)
            return self._page(request, "inbox", groups=groups, newest=newest, chart=self._chart())

    def search(self, request: Request) -> Response:
        asked = {
            name: request.query_params.get(name, "") for name in ("q", "layer", "state", "since", "until")
        }
        query, n = asked["q"], min(_number(request, "n", _HITS), _MOST_HITS)
        wanted: dict[str, Any] = {
            "layers": [asked["layer"]] if asked["layer"] else _INDEXED_LAYERS,
            "states": [asked["state"]],
            "since": asked["since"],
            "until": asked["until"],
            "n": n,
        }
        if asked["layer"] == "raw":
            raise UsageError("The page does not show transcripts. Use `whyso recall --raw`.")
        with self._workspace.index.open() as catalog:
            if query.strip():
                # Someone who filters by state wants the entries in that state, not those that replaced them.
                found = recall.recall(self._workspace, query, prefix=True, all=bool(asked["state"]), **wanted)
            else:
                query, found = "", browse.list_entries(self._workspace, **wanted)
            present = catalog.layers()
            return self._page(
                request,
                "search",
                asked=asked,
                hits=[hits.hit(entry, query) for entry in found],
                more=n * 2 if len(found) == n < _MOST_HITS else 0,
                layers=[layer for layer in Layer if layer in present],
                states=State,
            )

    def timeline(self, request: Request) -> Response:
        page, wanted = _number(request, "page", 1), Filter((*REVIEWED_LAYERS, "session"))
        with self._workspace.index.open() as catalog:
            entries = catalog.newest(wanted, ENTRIES_A_PAGE + 1, (page - 1) * ENTRIES_A_PAGE)
            return self._page(
                request,
                "timeline",
                entries=entries[:ENTRIES_A_PAGE],
                page=page,
                has_older=len(entries) > ENTRIES_A_PAGE,
                chart=self._chart() if page == 1 else None,
            )

    def decision(self, request: Request) -> Response:
        with self._workspace.index.open() as catalog:
            if not catalog.named(request.path_params["id"]):
                raise HTTPException(404)
            story = chain_view.story(self._workspace, request.path_params["id"])
            return self._page(request, "decision", story=story)

    def code(self, request: Request) -> Response:
        """Apart from the decision's page, because it waits for git."""
        touched = why.touched(self._workspace, browse.show(self._workspace, request.path_params["id"]).entry)
        return HTMLResponse(self._pages[self._language(request)].render("code", touched=touched))

    def version(self, request: Request) -> Response:
        return PlainTextResponse(inbox.version(self._workspace))

    async def act(self, request: Request) -> Response:
        action = actions.BY_VERB.get(request.path_params["verb"])
        if not action:
            raise HTTPException(404)
        order = actions.read(await request.body())
        return JSONResponse(await run_in_threadpool(action, self._workspace, order))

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
        return HTMLResponse(self._pages[language].render("failure", message=message, status=None), status)

    def _page(self, request: Request, name: str, **context: Any) -> Response:
        """Call this with the index open, so that the version is that of the entries shown."""
        language = self._language(request)
        status = {"token": self._token, "version": inbox.version(self._workspace)}
        problems = self._workspace.index.catalog.problems().values()
        response = HTMLResponse(
            self._pages[language].render(name, status=status, problems=problems, **context)
        )
        if "language" in request.query_params:
            response.set_cookie(_LANGUAGE_COOKIE, language, max_age=365 * 86_400, samesite="strict")
        return response

    def _language(self, request: Request) -> str:
        wishes = (
            request.query_params.get("language"),
            request.cookies.get(_LANGUAGE_COOKIE),
            self._usual_language,
            *(tag.strip()[:2].lower() for tag in request.headers.get("accept-language", "").split(",")),
        )
        return next((wish for wish in wishes if wish and wish in WORDS), "en")

    def _chart(self) -> charts.Chart | None:
        return charts.chart(timeline.queue_levels(self._workspace))


def _number(request: Request, name: str, default: int) -> int:
    given = request.query_params.get(name, "")
    return max(int(given), 1) if given.isdecimal() and len(given) < 7 else default
