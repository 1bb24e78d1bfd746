"""Edits to JSON with comments change only what they mean to, and can be taken back."""

import json

from hypothesis import given
from hypothesis import strategies as st

from whyso.operations.setup import jsonc

GAPS = st.lists(st.sampled_from([" ", "\n", "\r\n\t", '// a, "b" }\n', "/* ],\n */"]), max_size=3).map(
    "".join
)
SCALARS = st.sampled_from([1, None, "", "//", "/*", '",}', "\\", "张"]).map(json.dumps)


@st.composite
def containers(draw, values, *, is_object):
    items = [
        draw(GAPS) + (f'"k{number}"{draw(GAPS)}:' if is_object else "") + draw(GAPS) + value + draw(GAPS)
        for number, value in enumerate(draw(st.lists(values, max_size=3)))
    ]
    body = ",".join(items) + (draw(st.sampled_from(["", ","])) if items else "") + draw(GAPS)
    return f"{{{body}}}" if is_object else f"[{body}]"


VALUES = st.recursive(
    SCALARS,
    lambda inner: containers(inner, is_object=True) | containers(inner, is_object=False),
    max_leaves=5,
)
DOCUMENTS = containers(VALUES, is_object=True)


@given(DOCUMENTS)
def test_adding_then_removing_gives_the_same_text(text):
    added = jsonc.append(text, (), {"a": [1]}, "new")
    assert jsonc.loads(added) == {**jsonc.loads(text), "new": {"a": [1]}}
    removed = jsonc.remove(added, ("new",))
    if not text[1:-1].strip():  # `init` remembers the blanks in an empty object
        removed = jsonc.with_inner(removed, (), jsonc.inner(text, ()))
    assert removed == text


@given(DOCUMENTS)
def test_removing_any_member_keeps_the_others(text):
    for key in jsonc.loads(text):
        expected = {name: value for name, value in jsonc.loads(text).items() if name != key}
        assert jsonc.loads(jsonc.remove(text, (key,))) == expected


@given(st.lists(st.integers(), min_size=1, max_size=4), st.sampled_from([None, 2]))
def test_strict_json_stays_strict(numbers, indent):
    text = json.dumps({"list": numbers}, indent=indent)
    assert json.loads(jsonc.append(text, ("list",), 7)) == {"list": [*numbers, 7]}
    for at in range(len(numbers)):
        assert json.loads(jsonc.remove(text, ("list", at)))["list"] == numbers[:at] + numbers[at + 1 :]
