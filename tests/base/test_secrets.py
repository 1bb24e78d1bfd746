"""The secret screen: what it catches, what it lets pass, and what masking preserves."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.secret_samples import Maker, harmless, samples

from whyso.base import secrets
from whyso.base.errors import SecretError
from whyso.base.secrets import shapes, triggers

SAMPLES = samples(seed=1, rounds=5)
MAKER = Maker(2)
TOKEN = "ghp_" + MAKER.run(36)
PASSWORD = "Walrus" + MAKER.digits(4)
PEM = MAKER.pem()


def values_in(text):
    return [text[start:end] for start, end, _ in secrets.find(text)]


def test_each_generated_secret_is_found_exactly():
    assert len({sample.kind for sample in SAMPLES}) >= 40
    assert [sample for sample in SAMPLES if values_in(sample.text) != [sample.secret]] == []


@pytest.mark.parametrize("text", harmless())
def test_talk_about_secrets_passes_untouched(text):
    assert secrets.mask(text) is text


@pytest.mark.parametrize(
    "sentence",
    [
        "Log in as admin with password {} and change it.",
        "Use {} as the root password.",
        "用 {} 作为数据库密码",
        "账号 admin，密码 {}",
        "The password is **{}**.",
        "**The password is {}**",
        "|password|x|\n|db|password={}|next|",
        "(password: {})",
        "<!-- password: {} -->",
        "password:\n  {}",
        "密码为：\n```\n{}\n```",
        '{{\\"password\\": \\"{}\\"}}',
        "😀\ud800İ 密码：{}！",
    ],
)
def test_only_the_value_is_masked(sentence):
    assert secrets.mask(sentence.format(PASSWORD)) == sentence.format("[redacted:password]")


@pytest.mark.parametrize("words", ["swordfish", "correct horse battery staple", "123456"])
def test_a_password_of_plain_words_is_found(words):
    assert values_in(f"The password is {words}.") == [words]


def test_a_vendor_names_the_kind_even_after_a_label():
    assert secrets.mask(f"token: {TOKEN}") == "token: [redacted:github-token]"


def test_a_very_long_value_is_masked_to_its_end():
    assert secrets.mask(f"token={MAKER.run(5000)} ok") == "token=[redacted:token] ok"
    assert secrets.mask(f"{TOKEN}{MAKER.run(5000)} ok") == "[redacted:github-token] ok"


@pytest.mark.parametrize("joint", ["\n", "\r\n", "\n    ", "\n> "])
def test_a_private_key_keeps_its_lines(joint):
    assert secrets.mask(PEM.replace("\n", joint)) == joint.join(["[redacted:private-key]"] * 6)


@pytest.mark.parametrize("joint", [" ", "\\n"])
def test_a_private_key_on_one_line_is_masked_whole(joint):
    assert secrets.mask(f'"{PEM}"'.replace("\n", joint)) == '"[redacted:private-key]"'


def test_an_unclosed_private_key_leaves_later_entries_alone():
    *opened, closing = PEM.split("\n")
    later = f"\n\n## Next\n\nKept.\n{closing}\n"
    assert secrets.mask("\n".join(opened) + later) == "\n".join(["[redacted:private-key]"] * 5) + later


def test_a_file_masks_as_its_entries_do():
    entries = [f"## Entry\n\n{text}\n\n" for text in [sample.text for sample in SAMPLES] + harmless()]
    assert secrets.mask("".join(entries)) == "".join(map(secrets.mask, entries))


FRAGMENTS = [
    *(TOKEN, PASSWORD, PEM, PEM[:100], MAKER.token(), MAKER.jwt(), "[redacted:password]", "(not a secret)"),
    *("password", "token", "key", "Cookie", "密码", "是", " is ", " as the ", "x://u:", "@host", "sid"),
    *" =:：`\"'|;.\n\r\u2028",
    "**",
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join))
def test_masking_is_final_and_keeps_the_lines(text):
    edges = [edge for start, end, _ in secrets.find(text) for edge in (start, end)]
    masked = secrets.mask(text)
    assert edges == sorted(edges)
    assert secrets.find(masked) == []
    assert len(masked.splitlines()) == len(text.splitlines())


@pytest.mark.parametrize(
    "text",
    [
        f"{TOKEN} (not a secret)",
        f"token: `{TOKEN}` (not a secret).",
        f"password={PASSWORD}(not a secret)",
        f"密码：{PASSWORD}（非机密）",
        f"postgres://app:{PASSWORD}@localhost/app (not a secret)",
        f"{PEM} (not a secret)",
    ],
)
def test_a_false_alarm_can_be_allowed(text):
    assert secrets.mask(text) is text


def test_an_allowance_covers_one_value_only():
    assert values_in(f"password={PASSWORD} and {TOKEN} (not a secret), {TOKEN}") == [PASSWORD, TOKEN]


def test_a_refusal_names_the_field_the_kind_and_the_remedy_but_not_the_value():
    with pytest.raises(SecretError, match=r"'tags'.*github-token.*is kept.*\(not a secret\)") as refusal:
        secrets.screen({"title": "Rotate the token", "tags": ["ci", TOKEN]})
    assert TOKEN[4:12] not in str(refusal.value)


@pytest.mark.parametrize(
    "unit", ["a", "password=", "-----BEGIN", "sk-", "密码", "://a:", "eyJ-", "sid=", "|pwd|\n|-|\n"]
)
def test_a_secret_is_found_after_a_huge_line_of_triggers(unit):
    assert secrets.mask(unit * (200_000 // len(unit)) + f"\n{TOKEN}").endswith("\n[redacted:github-token]")


def test_every_trigger_word_is_found_wherever_it_stands(monkeypatch):
    monkeypatch.setattr(triggers, "_gate", lambda word: lambda data, end: True)
    words = [*shapes.BY_TRIGGER, *triggers.LABELS]
    text = "".join("x" * 14 + word for word in words) + " ".join(word.upper() + "x" * 14 for word in words)
    lower = text.encode().lower().decode()
    expected = [(at.start(), word) for word in words for at in re.finditer(f"(?={re.escape(word)})", lower)]
    assert list(triggers.scan(text)) == sorted(expected)
