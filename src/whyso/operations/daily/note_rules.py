"""What a program can see of whether a note belongs in the daily log."""

import re

from whyso.base.errors import Parameter, RefusedError
from whyso.base.messages import tr, translatable
from whyso.base.text import length_in_words
from whyso.formats.daily import Note

_USUAL_LENGTH = (150, 500)
_LONGEST_WORD = 12  # on average; a pasted blob has no spaces
_LONGEST = 1_400
_NO_CONCLUSION = (
    "|tbd|todo|none|n/a|na|unknown|unclear|not sure|no conclusion|no conclusion yet"
    "|无|暂无|待定|未知|不确定|暂无结论|没有结论|无结论|还没有结论|尚无结论"
).split("|")
_GUESSES = ("not sure", "maybe ", "perhaps ", "i guess", "still investigating", "可能是", "也许", "大概是")
_SPEAKER = (
    r"(?:\n|[.?!。？！] ?)[>*\[ ]{0,4}(user|human|me|用户|我|assistant|ai|agent|claude|chatgpt|助手|助理)"
    r"(?:\]|[*\]]{0,2} ?[:：])"
)
_CERTAIN_OUTPUT = (
    "traceback (most recent call last):|\ndiff --git |\n@@ -|<tool_result|test session starts =="
)
_OUTPUT_LINE = (
    r"\n[ \t]{0,20}(?:[$❯] \w[^\n]*(?=\n[^$❯])|ps [a-z]:\\|>>> "
    r"|at \S{1,300} ?\(.{1,300}:\d+|file \".{1,300}\", line \d"
    r"|npm (?:err|warn)"
    r"|\[?\d{4}-\d\d-\d\d[ t]\d\d:\d\d:\d\d|\[?(?:info|debug|warn|warning|error|trace)[\]: ]"
    r"|[-d][-r][-w][-x][-r][-w][-x]|\S{1,300} (?:passed|failed)\b|(?:passed|failed|ok) \S)"
)
_VOLATILE = {
    translatable(
        "It names a process id, which is volatile state and will soon be untrue."
    ): r"(?<![a-z])pid[ :=：]{0,3}\d|进程(?:号| ?id)?[ :：]{0,2}\d{3}",
    translatable(
        "It names a temporary path, which is volatile state and will soon be untrue."
    ): r"(?<![a-z\d.])/(?:var/)?tmp/\S|/var/folders/|\\temp\\|%temp%",
}


def enforce(note: Note) -> None:
    """Refuse a note that crosses a red line."""
    conclusion = note.conclusion.lower()
    first_clause = re.split("[,，;；]", conclusion)[0].strip(" .。…-—")
    if first_clause in _NO_CONCLUSION or conclusion.startswith(_GUESSES) or conclusion.endswith(("?", "？")):
        raise RefusedError(
            "The note has no conclusion. Say in {conclusion} what was settled; if nothing was,"
            " log nothing and use `whyso wrap --skip REASON`.",
            conclusion=Parameter("conclusion"),
        )
    text = "\n" + note.prose.lower()
    if _is_dialogue(text):
        raise RefusedError(
            "The note holds pasted dialogue. Say in your own words what was concluded;"
            " `whyso recall --raw` finds the exact words later."
        )
    if _is_tool_output(text):
        raise RefusedError("The note holds pasted tool output. Say what the output showed, and leave it out.")
    if (length := _length(note)) > _LONGEST:
        raise RefusedError(
            "The note is far too long: {length:,} characters and words, where 150 to 500 is usual."
            " Keep the conclusion and reasons, and link to the rest or split it by task.",
            length=length,
        )


def advice(note: Note) -> list[str]:
    length, found = _length(note), []
    if length < _USUAL_LENGTH[0] and not note.why:
        found.append(tr("It is short and gives no reason. Reasons and the routes ruled out help most later."))
    if length > _USUAL_LENGTH[1]:
        found.append(
            tr(
                "It is long ({length}; 150 to 500 is usual). Next time keep to conclusions and reasons.",
                length=length,
            )
        )
    return found + [tr(said) for said, pattern in _VOLATILE.items() if re.search(pattern, note.prose.lower())]


def _length(note: Note) -> int:
    return max(sum(length_in_words(note.prose)), len(note.prose) // _LONGEST_WORD)


def _is_dialogue(text: str) -> bool:
    if '"role"' in text and text.count('"content"') > 1:
        return True
    if text.count(":") > 7 and len(re.findall(r"\n\[?\d\d:\d\d(?::\d\d)?\]? [^\s:：]{1,20}[:：] ", text)) > 3:
        return True
    if not any(word in text for word in ("user", "human", "me:", "用户", "我")):
        return False
    speakers = re.findall(_SPEAKER, text)
    people = [speaker for speaker in speakers if speaker in ("user", "human", "me", "用户", "我")]
    # A list of roles has each once, and others beside them.
    is_list = len(speakers) == 2 and len(re.findall(r"\n[^\s:：]{1,12}[:：]", text)) > 2
    return 0 < len(people) < len(speakers) and not is_list


def _is_tool_output(text: str) -> bool:
    if any(sign in text for sign in _CERTAIN_OUTPUT.split("|")):
        return True
    # Bullets are lines too, so a handful alone proves nothing.
    return text.count("\n") > 3 and len(re.findall(_OUTPUT_LINE, text)) >= 3
