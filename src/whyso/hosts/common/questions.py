"""What the person says through a host's own tools: answers to questions, and the approval of a plan.

Hooks and transcripts hold the same objects. A result of an unknown form counts as no answer.
"""

import re
from typing import Any

from whyso.hosts.common import jsonl
from whyso.hosts.common.events import Question

# Results come bare, or inside one of these.
_WRAPPERS = ("llmContent", "returnDisplay", "metadata", "output", "text_result_for_llm", "content")
_LONE_ANSWER = r"(?s)User (?:selected|responded): (.+)"
_APPROVAL = r"(?:Plan|User|User has) approved"


def asked(arguments: Any, result: Any = None) -> list[Question]:
    """The questions of a call, each with the answer that `result` gives it."""
    listed = jsonl.items(arguments, "questions") or [arguments]
    texts = [jsonl.first_string(each, "question", "message") for each in listed]
    headers = [jsonl.string(each, "header") for each in listed]
    questions = []
    for position, (question, text, header) in enumerate(zip(listed, texts, headers, strict=True)):
        keys = (text, jsonl.string(question, "id"), str(position))
        labels = [f"{text} → ", f"**{header}**: "] if headers.count(header) == 1 else [f"{text} → "]
        answers = (
            _in_words(part, labels, len(listed)) if isinstance(part, str) else _by_key(part, keys)
            for part in _parts(result)
        )
        if text:
            questions.append(Question(text, _options(question), next(filter(None, answers), "")))
    return questions


def answered(arguments: Any, result: Any) -> str:
    """The same as a transcript's text, with a line for each answer."""
    lines = (f"{each.text} → {each.answer}" for each in asked(arguments, result) if each.answer)
    return "\n".join(" ".join(line.split()) for line in lines)


def is_approval(result: Any) -> bool:
    """Of a call that leaves plan mode."""
    has_plan = isinstance(result, dict) and "plan" in result
    return has_plan or any(re.match(_APPROVAL, jsonl.string(part)) for part in _parts(result))


def _parts(result: Any) -> list[Any]:
    return [jsonl.decoded(part) for part in (result, *(jsonl.dig(result, key) for key in _WRAPPERS)) if part]


def _options(question: Any) -> list[str]:
    options = jsonl.items(question, "options") or jsonl.items(question, "choices")
    return [jsonl.string(option) or jsonl.string(option, "label") for option in options]


def _in_words(result: str, labels: list[str], questions: int) -> str:
    """The one line that a label opens, or the whole of a lone question's answer."""
    if questions == 1 and (whole := re.match(_LONE_ANSWER, result)):
        return whole[1].strip()
    found = re.findall(f"(?m)^[ ·]*(?:{'|'.join(map(re.escape, labels))})(.+)", result)
    return str(found[0]).strip() if len(found) == 1 else ""


def _by_key(result: Any, keys: tuple[str, str, str]) -> str:
    """Answers are in a list, or keyed by the question's text, id or position."""
    answers = jsonl.dig(result, "answers")
    if isinstance(answers, list):
        answers = {jsonl.string(each, "question") or str(at): each for at, each in enumerate(answers)}
    given = next(filter(None, (jsonl.dig(answers, key) for key in keys)), "")
    if isinstance(given, dict):
        given = given.get("answers") or given.get("answer")
    labels = ", ".join(filter(None, map(jsonl.string, given if isinstance(given, list) else [given])))
    notes = jsonl.string(result, "annotations", keys[0], "notes")
    return f"{labels} ({notes})" if labels and notes else labels or notes
