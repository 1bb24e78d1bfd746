"""The tools: what the model is told of each, and the operation behind it. Every word costs context."""

from collections.abc import Callable
from typing import Any, NamedTuple

from whyso.base.messages import tr
from whyso.formats import agent_text
from whyso.operations.daily import note, wrap
from whyso.operations.journal import record, rulings
from whyso.operations.lookup import browse, recall
from whyso.operations.sessions import resume, update
from whyso.operations.workspace import Workspace

_MOST_HITS = 20
_LONGEST_TEXT = 20_000
HINTS = {
    "evidence": "links, issues, commits, files, sections, entry ids",
    "impact": "small|large",
    "risks": "none|data-loss|spend|send|breaks-others",
    "by": "agent|human",
    "context": "task or area",
    "refs": "files touched",
    "cues": "3-4 other wordings: task, symptom, one in English/中文",
    "upgrade": "none|L1|L2|L3",
    "since": "date or 14d",
    "raw": "exact words from transcripts",
    "summary": "goal and work so far",
    "intent": "dev|fix|analyze|audit|chat",
    "logged": "entry id",
    "skip": "or why nothing was logged",
}


class Tool(NamedTuple):
    run: Callable[..., str]
    description: str
    parameters: dict[type, str]  # their names, by type
    required: str = ""
    only_reads: bool = False

    @property
    def types(self) -> dict[str, type]:
        return {name: kind for kind, names in self.parameters.items() for name in names.split()}


class Tools:
    """A method for each tool, for one call by `agent`."""

    def __init__(self, workspace: Workspace, agent: str, own_summaries: dict[str, str]) -> None:
        self.workspace, self.agent = workspace, agent
        self._own_summaries = own_summaries  # by agent: the session opened here, where no hook keeps one

    def record(self, **arguments: Any) -> str:
        return "\n".join(record.record(self.workspace, **arguments, relayed=True).lines())

    def note(self, **arguments: Any) -> str:
        return note.note(self.workspace, **arguments).text

    def recall(self, n: int = 5, **arguments: Any) -> str:
        hits = recall.recall(self.workspace, n=min(n or _MOST_HITS, _MOST_HITS), **arguments)
        return agent_text.hits(hits) if hits else tr("Nothing found. Try other words.")

    def show(self, id: str) -> str:
        entry, chain, in_force = browse.show(self.workspace, id)
        lines = [agent_text.brief(entry), entry.text[:_LONGEST_TEXT]]
        if len(entry.text) > _LONGEST_TEXT:
            lines.append(tr("(cut; the file has the rest)"))
        others = [agent_text.brief(each, 120) for each in chain[-_MOST_HITS:] if each.id != entry.id]
        return agent_text.frame("\n".join([*lines, tr("In force: {id}", id=in_force.id), *others]))

    def save(self, id: str = "", close: bool = False, **arguments: Any) -> str:
        if id.lower() in ("", update.CURRENT):
            id = update.current(self.workspace, self.agent) or self._own_summaries.get(self.agent, "")
        if not id:
            opening = (arguments.get("intent", ""), arguments.get("summary", ""))
            id = self._own_summaries[self.agent] = update.start(self.workspace, self.agent, *opening).id
        saved = update.save(self.workspace, id, **arguments)
        if not close:
            return tr("Saved {id} at {path}:{line}", id=saved.id, path=saved.path, line=saved.line)
        update.close(self.workspace, id)
        if self._own_summaries.get(self.agent) == id:
            del self._own_summaries[self.agent]
        return tr("Closed {id}", id=saved.id)

    def resume(self, id: str = "") -> str:
        return resume.resume(self.workspace, id).text

    def wrap(self, **arguments: Any) -> str:
        return "\n".join(wrap.wrap(self.workspace, **arguments).lines)

    def answer(self, id: str, chosen: str = "", why: str = "") -> str:
        if chosen:
            ruling = rulings.revise(self.workspace, id, chosen=chosen, why=why, relayed=True)
            return agent_text.written(ruling, tr("Ruling recorded"))
        return agent_text.written(
            rulings.confirm(self.workspace, id, why=why, relayed=True)[0], tr("Confirmed")
        )


TOOLS = {
    "record": Tool(
        Tools.record,
        "Log a call that the spec left open, before acting. The verdict is decide, assume or escalate"
        " (stop and ask a person).",
        {
            str: "question chosen why impact by context supersedes",
            list: "options evidence risks refs cues",
            bool: "reversible in_spec",
        },
        "question risks",
    ),
    "note": Tool(
        Tools.note,
        "End a task: log its verified conclusion, and get your reply's closing lines."
        " No chat, tool output, guesses or secrets.",
        {
            str: "topic conclusion background why doing upgrade supersedes",
            list: "decisions next rules tags cues",
        },
        "topic conclusion",
    ),
    "recall": Tool(
        Tools.recall,
        "Find the decision in force. Ask in plain English or Chinese, or give a path.",
        {str: "query since until", int: "n", list: "layers", bool: "raw"},
        "query",
        only_reads=True,
    ),
    "show": Tool(Tools.show, "Read one entry in full, with its chain.", {str: "id"}, "id", only_reads=True),
    "save": Tool(
        Tools.save,
        "Add to this session's summary (id: another's). Ends a hard pause. A decision may be an entry id.",
        {str: "summary intent id", list: "decisions followups tasks done files", bool: "close"},
    ),
    "resume": Tool(Tools.resume, "Say what was being done, why, and what is next.", {str: "id"}, "", True),
    "wrap": Tool(
        Tools.wrap,
        "End a task that needs no note. Returns your reply's closing lines.",
        {str: "logged skip doing next"},
    ),
    "answer": Tool(
        Tools.answer,
        "Relay a person's ruling on an entry, never your own. Omit chosen to confirm an assumption.",
        {str: "id chosen why"},
        "id",
    ),
}
