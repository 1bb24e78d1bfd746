"""The server's routes. A request names entries and assets, never a path."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from whyso.base import git_state, messages, secrets
from whyso.base.errors import BusyError, SecretError, UsageError, WhysoError
from whyso.base.messages import tr
from whyso.base.vocabulary import SEARCHED_LAYERS, State
from whyso.interfaces.web import actions, charts, hits, language
from whyso.interfaces.web.pages import ASSETS, Pages
from whyso.operations.history.touched import touched_by
from whyso.operations.lookup import browse, recall
from whyso.operations.review import chain_view, queue, queue_history
from whyso.operations.review.attachments import Attachments
from whyso.operations.review.inbox import inbox
from whyso.operations.review.status import status
from whyso.operations.review.timeline import timeline
from whyso.operations.workspace import Workspace

_MEDIA_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_RECORD_LAYERS = [layer for layer in SEARCHED_LAYERS if layer not in browse.UNLISTED_LAYERS]
_HITS, _MOST_HITS = 20, 500
_NEWEST = 5

Context = dict[str, Any]


class Routes:
    def __init__(self, workspace: Workspace, token: str) -> None:
        self._workspace, self._token, self._pages = workspace, token, Pages(workspace.root)
        # These read every entry, so each is kept for as long as the files' version stays.
        self._chart = lru_cache(1)(lambda version: charts.chart(queue_history.queue_levels(workspace)))
        self._timeline = lru_cache(8)(lambda version, page: timeline(workspace, page))
        self._first_branch = git_state.branch(workspace.layout.git_dir)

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
        inbox(self._workspace)
        recall.recall(self._workspace, "why 缓存", layers=_RECORD_LAYERS)

    def inbox(self, request: Request) -> Context:
        waiting = inbox(self._workspace)
        is_empty = not any(group.total for group in waiting.groups)
        newest = browse.list_entries(self._workspace, n=_NEWEST) if is_empty else []
        return {"inbox": waiting, "newest": newest, "chart": self._chart(request.state.version)}

    def search(self, request: Request) -> Context:
        asked = {key: request.query_params.get(key, "") for key in ("q", "layer", "state", "since", "until")}
        query, n = asked["q"], min(_number(request, "n", _HITS), _MOST_HITS)
        wanted: dict[str, Any] = {"since": asked["since"], "until": asked["until"], "n": n}
        wanted |= {"layers": asked["layer"] or _RECORD_LAYERS, "states": asked["state"]}
        if asked["layer"] in browse.UNLISTED_LAYERS:
            raise UsageError("The page shows records only. `whyso recall` searches the other layers.")
        if query.strip():
            # Someone who filters by state wants the entries in that state, not those that replaced them.
            found = recall.recall(self._workspace, query, prefix=True, all=bool(asked["state"]), **wanted)
        else:
            query, found = "", browse.list_entries(self._workspace, **wanted)
        more = n * 2 if len(found) == n < _MOST_HITS else 0
        return {"asked": asked, "hits": [hits.hit(e, query) for e in found], "more": more, "states": State}

    def timeline(self, request: Request) -> Context:
        page, version = _number(request, "page", 1), request.state.version
        return {
            "timeline": self._timeline(version, page),
            "chart": self._chart(version) if page == 1 else None,
        }

    def decision(self, request: Request) -> Context:
        holder = self._holder(request)
        story = chain_view.story(holder, request.path_params["id"])
        branch = "" if holder is self._workspace else queue.branch_name(holder)
        return {"story": story, "attachments": Attachments(holder), "branch": branch}

    def code(self, request: Request) -> Response:
        """Apart from the decision's page, because it waits for git."""
        holder = self._holder(request)
        touched = touched_by(holder, browse.show(holder, request.path_params["id"]).entry)
        return HTMLResponse(self._pages.render("code", touched=touched))

    def version(self, request: Request) -> Response:
        return PlainTextResponse(status(self._workspace, self._first_branch).version)

    async def act(self, request: Request) -> Response:
        verb, order = request.path_params["verb"], actions.read(await request.body())
        return JSONResponse(await run_in_threadpool(actions.perform, self._workspace, verb, order))

    async def asset(self, request: Request) -> Response:
        name = request.path_params["name"]
        if name not in ASSETS:
            raise HTTPException(404)
        return Response(ASSETS[name], media_type=_MEDIA_TYPES[name.rpartition(".")[2]])

    def fail(self, request: Request, error: Exception) -> Response:
        code = 404 if isinstance(error, HTTPException) else 400 if isinstance(error, UsageError) else 409
        message = secrets.mask(_worded(error))
        if request.method == "POST":
            return JSONResponse({"error": message}, code)
        return HTMLResponse(self._pages.render("failure", message=message), code)

    def _page(self, name: str, read: Callable[[Request], Context]) -> Callable[[Request], Response]:
        def respond(request: Request) -> Response:
            # Before the entries are read, so that a change in between shows at the next poll.
            now = status(self._workspace, self._first_branch)
            request.state.version = now.version
            response = HTMLResponse(self._pages.render(name, status=now, token=self._token, **read(request)))
            if "language" in request.query_params:
                chosen = messages.language.get()()
                response.set_cookie(language.COOKIE, chosen, max_age=365 * 86_400, samesite="strict")
            return response

        return respond

    def _holder(self, request: Request) -> Workspace:
        if not (holder := queue.holder_of(self._workspace, request.path_params["id"])):
            raise HTTPException(404)
        return holder


def _worded(error: Exception) -> str:
    """For someone at the page, who has fields and no flags."""
    match error:
        case HTTPException():
            return tr("There is nothing at this address. The entry may be on another branch.")
        case SecretError():
            return tr(
                "That text holds a secret, so nothing was written. Say where the secret is kept instead."
                " If this is a false alarm, write (not a secret) directly after the value."
            )
        case BusyError():
            return tr(
                "Another program is writing to the records. Nothing was written; try again in a moment."
            )
        case WhysoError():
            fields = {
                "chosen": tr("Your choice"),
                "why": tr("Why"),
                "text": tr("In other words"),
                "to": tr("Promote to"),
            }
            fields |= {"layer": tr("Layer"), "state": tr("State"), "since": tr("Since"), "until": tr("Until")}
            return error.worded(lambda name: f"“{fields.get(name.removesuffix('s'), name)}”")
    return tr("A file cannot be used: {cause}", cause=error)


def _number(request: Request, name: str, default: int) -> int:
    given = request.query_params.get(name, "")
    return max(int(given), 1) if given.isdecimal() and len(given) < 7 else default
