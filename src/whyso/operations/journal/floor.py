"""The floor: a net below the agent's own word, for a chosen action that plainly carries a floor risk.

A clause must do one of the risky verbs, not negated or rehearsed. Signs of a real stake then add points, and
signs of code, of something disposable or of behaviour that is being designed take them away.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import dropwhile

from whyso.base.text import is_han
from whyso.formats import choices
from whyso.index.terms import simplified
from whyso.operations import inputs
from whyso.operations.journal import floor_words as known
from whyso.operations.workspace import Workspace

FLOOR_RISKS = ("data-loss", "spend", "send", "breaks-others")
_OTHER_NAMES = {
    "data-loss": "data_loss dataloss 数据丢失 丢失数据 丢数据 删除数据",
    "spend": "花钱 花费 费用 支出 付费 产生费用",
    "send": "发送 对外发送 外发 对外发布",
    "breaks-others": "breaks_others 影响他人 破坏他人 影响别人",
    "none": "无 没有 无风险",
}

_CLAUSE_END = (
    r"[,;:.?!](?:\s|$)|[，；：。？！\n—]| (?:and(?! (?:our|the|its|their) )|then|but) |然后|并且|但是"
    r"|(?<=[后再]) (?=[a-z])"
)
_WORDING = r'“[^”]*”|「[^」]*」|"[^"]*"'  # a label or a message does nothing
# What comes before the verb in "run a script to wipe", "which publishes" or "undo it by dropping".
_MEANS = (
    r"^(?:(?:run|use|execute) .{1,60}? (?:to|that)|(?:have|let) (?:the|an?) \w+|which|.{1,30} by(?= \w+ing))"
    r" (?=\w+ )"
)
_LEAD_IN = """should shall can may do we i ll will would just now also first simply please go ahead is it ok
    to let s whether directly immediately permanently hard bulk mass manually actually finally so""".split()
_ASKING = r"(\w)不\1|是否"  # 要不要 is no negation
_NEGATED = r"(?:不|别|勿|禁止|无需|暂缓|避免|防止|没有|提示)(?!.*(?:直接|就|也))"
_HELD_BACK = r"\b(?:not|never|don't|instead of|rather than)\b|不[要再做会删发]|禁止|避免|而不"
_POINTS_BACK = "it them those these all everything 它 全部 全都 这些 那些"
_COMMAND = r"(?s)^(?:[Rr]un |执行 ?|运行 ?)?((?:[a-z./][\w./-]*|[A-Z_]+=\S*) [\w\"'./~$-].*)"
_LONGEST_READ = 2_000
_MOST_CLAUSES = 8  # the action comes first, and a long choice goes on to describe a design
_LONGEST_ACTION = 250
_ENOUGH_POINTS = 2
_ENOUGH_SIGNS = 3


def named_risks(workspace: Workspace, given: Sequence[str]) -> list[str]:
    """The risks that a caller names, in English or Chinese, as the journal spells them."""
    if not (names := inputs.several(given)):
        return []
    spellings = {other: risk for risk, others in _OTHER_NAMES.items() for other in (risk, *others.split())}
    allowed = (*FLOOR_RISKS, *workspace.settings.risks, "none")
    spelled = (spellings.get(simplified(name).lower().replace(" ", "-"), name) for name in names)
    return [
        risk
        for risk in dict.fromkeys(inputs.one_of("risks", name, allowed) for name in spelled)
        if risk != "none"
    ]


def risk_in(workspace: Workspace, question: str, chosen: str) -> str:
    """The floor risk that a call's chosen action plainly carries, as a command or in words; empty if none."""
    action = question if choices.is_yes(chosen) else chosen
    commands = re.findall(r"`([^`]+)`" if "`" in action else _COMMAND, action)
    if commands and not choices.refuses(re.sub(r"`[^`]*`", " ", action) if "`" in action else ""):
        from whyso.operations.shell import risks

        if risk := risks.risk_of("\n".join(commands), workspace.folder, workspace.root):
            return risk
    return _risk_in_words(question, chosen)


def _risk_in_words(question: str, chosen: str) -> str:
    question, chosen = (simplified(text[:_LONGEST_READ]).lower() for text in (question, chosen))
    question = re.sub(_ASKING, " ", question)
    if (condition := choices.after_yes(chosen or "yes")) is not None:
        chosen = f"{question}\n{condition}"
    if _has(_padded(chosen), known.REHEARSED):
        return ""
    chosen = re.sub(_WORDING, " ", chosen)
    clauses = re.split(_CLAUSE_END, chosen)
    for at, clause in enumerate(clauses[:_MOST_CLAUSES]):
        nearby = ", ".join(clauses[max(at - 1, 0) : at + 3])
        for action in known.ACTIONS:
            if _does(clause, action.verbs) and _points(action, clause, nearby, question) >= _ENOUGH_POINTS:
                return action.risk
    return _by_many_signs(question, chosen)


def _by_many_signs(question: str, chosen: str) -> str:
    """For a short choice whose verb is unknown or stands elsewhere: weak signs that add up."""
    if len(chosen) > _LONGEST_ACTION or re.match(known.CAUTIOUS, chosen):
        return ""
    said, asked = _padded(chosen), _padded(question)
    is_live = _has(said + asked, known.LIVE)
    general = is_live + _has(said, known.AT_ONCE) + bool(re.search(known.WHOLE, chosen))
    concedes = bool(re.search(known.DESPITE, chosen))
    for action in known.ACTIONS:
        is_done = _has(said, action.verbs) and not re.search(_HELD_BACK, chosen)
        # Prices are named everywhere, so one needs a verb.
        if not (is_done or (action.risk != "spend" and (general or concedes))):
            continue
        is_admitted = bool(action.admission and re.search(action.admission, chosen))
        signs = is_done + is_admitted * (2 + concedes) + _has(said, action.signs) + general
        if signs < _ENOUGH_SIGNS or not (is_done or is_admitted):
            continue
        doubts = (
            _has(said + asked, _disposable(action)) and not is_live,
            _has(said if is_live else said + asked, known.CODE),
            re.search(known.DESIGN, chosen),
            re.search(known.DESIGN_QUESTION, question) and not is_live,
            action.risk == "breaks-others" and re.search(known.COMPATIBLE, chosen),
        )
        if signs - 2 * sum(map(bool, doubts)) >= _ENOUGH_SIGNS:
            return action.risk
    return ""


def _disposable(action: known.Action) -> str:
    """What can be made again is no loss, but sending or buying it still counts."""
    return known.TRIAL if action.risk in ("send", "spend") else f"{known.TRIAL} {known.REMADE}"


def _points(action: known.Action, clause: str, nearby: str, question: str) -> int:
    said, asked = _padded(clause), _padded(question)
    # "Delete them" and 直接删 take their object from the question.
    is_elliptic = len(clause.strip().encode()) <= 12 or _has(said, _POINTS_BACK)
    about = said + asked if is_elliptic else said
    is_live = _has(_padded(nearby) + asked, known.LIVE)
    if action.admission and re.search(action.admission, nearby):
        points, about = 3, said
    elif action.admission and re.search(action.admission, question):
        points, about = 2 + is_elliptic, said
    elif _has(about, action.signs) or (is_live and _has(about, action.targets)):
        points = 0 if _has(about, known.CODE) else 2
    else:
        return 0
    weights = (
        (1, _has(said, known.AT_ONCE)),
        (-2, _has(about, _disposable(action)) and not _has(about, known.LIVE)),
        (-2, re.search(known.DESIGN, clause)),
        (-3, action.risk == "breaks-others" and re.search(known.COMPATIBLE, nearby)),
        (-2, re.search(known.DESIGN_QUESTION, question) and not is_live),
        (-1, _has(asked, known.CODE) and not is_live),
    )
    return points + sum(weight for weight, holds in weights if holds)


def _does(clause: str, verbs: str) -> bool:
    """A verb must open an English clause. In a Chinese one it may come anywhere, but not after 不."""
    if clause.isascii() or not any(map(is_han, clause)):
        return any(opening.startswith(_phrases(verbs)) for opening in _openings(clause))
    spaced = re.sub(r"[a-z][a-z -]*", lambda latin: f" {' '.join(_words(latin[0]))} ", clause)
    parts = (spaced.partition(verb) for verb in _phrases(verbs))
    return any(verb and not re.search(_NEGATED, before) for before, verb, _ in parts)


@lru_cache(maxsize=1)
def _openings(clause: str) -> list[str]:
    """The clause from its verb on, with the plain forms that "which publishes" or "erasing" may have."""
    action, is_relative = re.subn(_MEANS, "", re.sub(r" (?:it|them)\b", "", clause))
    verb, *rest = [*dropwhile(_LEAD_IN.__contains__, _words(action)), ""]
    stem = re.sub("e?s$" if is_relative else "ing$", "", verb)
    forms = {verb} if stem == verb else {stem, f"{stem}e", re.sub(r"(.)\1$", r"\1", stem)}
    return [f" {form} {' '.join(rest)}" for form in forms]


def _padded(text: str) -> str:
    """The text in a form where ` phrase ` finds whole words, plurals too."""
    words = _words(text)
    singular = (word.removesuffix("s") for word in words)
    chinese = re.sub(r"[ -~]+|客户端|生产者", "|", text)  # a client is no customer, nor a producer production
    return f" {' '.join(words)} | {' '.join(singular)} |{chinese}"


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z\d_]+", text)


@cache
def _phrases(listed: str) -> tuple[str, ...]:
    return tuple(f" {each.replace('-', ' ')} " if each.isascii() else each for each in listed.split())


def _has(padded: str, listed: str) -> bool:
    return any(map(padded.__contains__, _phrases(listed)))
