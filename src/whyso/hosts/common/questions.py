"""What the person says through a host's own tools: answers to questions, and the approval of a plan.

Hooks and transcripts hold the same objects. A result of an unknown form counts as no answer.
"""

import re
from typing import Any

from whyso.hosts.common import jsonl
from whyso.hosts.common.events import Question

# Results come bare, or inside one of these.
_WRAPPERS = ("llmContent", "returnDisplay", "metadata", "output", "text_result_for_llm", "content")
_IN_WORDS = r"(?s)User (?:selected|responded): (.+)"
_APPROVAL = r"(?:Plan|User|User has) approved"


def asked(arguments: Any, result: Any = None) -> list[Question]:
    """The questions of a call, each with the answer that `result` gives it."""
    parts = _parts(result)
    questions = []
    for position, each in enumerate(jsonl.items(arguments, "questions") or [arguments]):
        if text := jsonl.first_string(each, "question", "message"):
            listed = [
                option for key in ("options", "choices", "candidates") for option in jsonl.items(each, key)
            ]
            labels = [jsonl.string(option) or jsonl.string(option, "label") for option in listed]
            answers = (_answer(part, position, text, each) for part in parts)
            questions.append(Question(text, labels, next(filter(None, answers), "")))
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


def _answer(result: Any, position: int, text: str, question: Any) -> str:
    """Answers are in a list, or keyed by the question's text, id or position; or they are lines of text."""
    if isinstance(result, str):
        labelled = (f"{text} → ", f"**{jsonl.string(question, 'header')}**: ")
        found = re.match(_IN_WORDS, result) or re.search(
            f"(?:{'|'.join(map(re.escape, labelled))})(.+)", result
        )
        return found[1].strip() if found else ""
    answers = jsonl.dig(result, "answers")
    if isinstance(answers, list):
        answers = {jsonl.string(each, "question") or str(at): each for at, each in enumerate(answers)}
    given = next(
        filter(
            None, (jsonl.dig(answers, key) for key in (text, jsonl.string(question, "id"), str(position)))
        ),
        "",
    )
    if isinstance(given, dict):
        given = given.get("answers") or given.get("answer")
    labels = ", ".join(filter(None, map(jsonl.string, given if isinstance(given, list) else [given])))
    notes = jsonl.string(result, "annotations", text, "notes")
    return f"{labels} ({notes})" if labels and notes else labels or notes
