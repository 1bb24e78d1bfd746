"""What a value looks like: a placeholder, a reference to a secret, ordinary words, or the real thing."""

import re

_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+"
_NAME_PART = (
    r"(?:[a-z]{1,15}|[A-Z]{1,15}|(?:[a-z]{1,15}|[A-Z]{1,4})?(?:[A-Z][a-z]{1,15})+(?:[A-Z]{2,4})?)(?:\d{1,4}[a-z]?)?"
    r"|\d{1,4}[a-z]{0,4}"
)
_PLACEHOLDER = (
    r"^(?:<[^>]*>|<[\w -]+$|\$\{|\$\(|\$[A-Z_][A-Z0-9_]*$|\$[a-z_:]+$|\$env:|"
    r"[#$]?\{[\w.{ ]*(?:\}|$)|%[\w(]+[%)]|%s$)"
    r"|^\[[\w :-]*\]?$|\[redacted|^-----|\*\*\*|\.\.\.|xxxxx|XXXXX|(?<![^\W_])(?:xxx+|XXX+)(?![^\W_])"
    r"|(?<![^\W_])(?:your|Your|YOUR)[_-]"
)
_STAND_INS = frozenset(
    """pass passwd password passphrase pwd pw secret token key value string str text none null nil undefined
    true false yes no changeme change placeholder redacted example dummy sample fake todo tbd foo bar my your
    here me user db the some new old api replace insert""".split()
)
# Words that describe a secret. Most adjectives and participles are known by their endings instead.
_DESCRIPTIONS = _STAND_INS | frozenset(
    """a an and any are as at be but by can for from has if in into is it its never not now of off on once one
    only or our per see so than that then this to too two use via was we when with all also always still
    again auto bad blank bytes clear correct default empty env fine gone good hard hash input int kept known
    live local long lost max min number ok okay open plain random read ready reset right safe salt same sent
    set short shown stale static strong sync unset weak wrong built held left made put time use used user
    bcrypt scrypt argon vault keychain keyring bitwarden lastpass keepass doppler sops dotenv ldap oauth sso
    config field file header cookie manager policy prompt query stdin store unique opaque ascii unicode
    boolean varchar integer secretstr optional required mandatory private public expiry login storage
    flag switch parameter passkey stdout stderr disk
    problem issue fallback bottleneck enough overkill guesswork""".split()
)
_ENDING = (
    r"(?:ed|ing|ble|al|ive|ous|ent|ant|ary|ory|ly|less|ful|ic|den|ten|ken|own|ect|ate|ure|where|text|"
    r"tion|sion|ity|ness|ete|lid|safe|proof|side|wide|free)s?$"
)
_TERM = (
    r"(?i)(?<![^\W_])(?:(?:sha|md|aes|rsa|hs|rs|es|ps|base|utf|argon|pbkdf|oauth|ed|x|pkcs|chacha|secp|tls|"
    r"uuidv?|u?int|iso|rfc|cve|adr|fido|sm|ipv|http|python|node|v|p|q)[-_]?\d{1,5}(?:id|url|[a-z]\d?)?|k8s|s3|ec2|"
    r"i18n|1password|2fa|auth0|\d+[+-]?(?:bits?|bytes?|chars?|characters?|digits?|[smhdkx]|ms|[kmg]b|min\w*|"
    r"hours?|days?|words?|tokens?))(?![^\W_])|^\d{4}-\d\d-\d\d|^[#~<>=]*\d{1,3}(?:[.:/,-]\d{1,3})*[%+]?$|^#\d+$"
)
_REFERENCE = (
    r"^(?:~|\.\.?|\$\w+)?/[\w.-]+(?:/|$)|^[A-Za-z]:\\|^[a-z][\w+]*://|^arn:|^--?[a-z][a-z-]+(?:=|$)|^\.[a-z]"
    r"|^!(?:vault|secret|include|env|ENV|Ref|Sub|GetAtt)$|^projects/[\w-]+/secrets/"
    r"|^[A-Za-z_][\w.:]*(?:\(\)?$|[(\[]['\"A-Za-z_.]+(?:[)\],]|$)|\[(?:[-:\d]{1,4}\])?$|\(\d+\)?$|\(\)\.)"
    r"|\.(?:env|json|ya?ml|toml|txt|md|pem|key|py|[jt]sx?|go|rs|rb|java|sh|conf|ini|com|org|io|net)(?::\d+|#.*)?$"
)
_NAMED_THING = (
    r"://|\]\(|[a-z]{3}/[a-z._-]{3,}/|\.[a-z]{2,4}(?:$|[/:#])|^\d{4}-\d\d-"
    r"|^(?:pk|req|cus|msg|run|job|user|org|toolu|call)_|[:@_-][0-9a-f]{7,}$|[0-9a-f]{8}-[0-9a-f]{4}-"
    r"|^[0-7][0-9A-HJKMNP-TV-Z]{25}$|^\d[a-z][0-9a-z]{6}$"  # a ULID, or an entry's id
)


def is_placeholder(value: str) -> bool:
    """`<token>`, `${VAR}`, `xxx`, `***`, and a secret already masked or cut short."""
    return bool(re.search(_PLACEHOLDER, value, re.ASCII)) or not any(map(str.isalnum, value))


def is_stand_in(value: str) -> bool:
    """What documentation writes where a secret would go: `password`, `my_secret`, `DB_PASSWORD`."""
    if re.fullmatch(r"[A-Z][A-Z0-9]*(?:_(?:[A-Z]+\d?|\d\d?))+", value):
        return True
    return all(word.lower() in _STAND_INS for word in re.findall(_PIECE, value))


def is_reference(value: str) -> bool:
    """A path, URL, flag or expression: it says where the secret is."""
    if re.search(_REFERENCE, value, re.ASCII) and not is_random(value):
        return True
    return bool(re.fullmatch(r"@?[\w-]+(?:(?:[./]|::?|->)[\w-]+)+/?", value)) and is_phrase(value)


def is_term(value: str) -> bool:
    """Technical vocabulary that has digits in it: `argon2id`, `AES-256-GCM`, `15-minute`, a date."""
    rest, count = re.subn(_TERM, "", value, flags=re.ASCII)
    return bool(count) and not re.search(r"[0-9!@#$%^&*]", rest) and not is_random(rest)


def describes(word: str) -> bool:
    """Whether "the password is <word>" reads as a statement about it."""
    word = word.lower()
    return word in _DESCRIPTIONS or word.removesuffix("s") in _DESCRIPTIONS or bool(re.search(_ENDING, word))


def is_phrase(value: str) -> bool:
    """Words and small numbers, joined as in a name or a slug."""
    parts = re.findall(r"[A-Za-z0-9]+", value)
    return all(re.fullmatch(_NAME_PART, part) for part in parts) and not is_random(value)


def is_random(value: str) -> bool:
    """Whether it reads as a machine's output rather than as words."""
    pieces = re.findall(_PIECE, value[:120])
    runs = re.findall(r"[A-Za-z0-9]+", value[:120])
    length = sum(map(len, pieces))
    if length < 8:
        return False
    in_words = sum(len(piece) for piece in pieces if _is_word(piece))
    in_numbers = sum(len(piece) for piece in pieces if piece.isdigit())
    # Names break into pieces at their separators; random text breaks everywhere.
    breaks = len(pieces) - len(runs)
    if breaks >= 3 and length / len(pieces) < 3 and in_words < 0.7 * length:
        return True
    if any(len(run) >= 14 and len(re.findall(r"[A-Za-z]\d+[A-Za-z]|[a-z][A-Z]{2}", run)) > 1 for run in runs):
        return True
    return max(map(len, runs)) >= 12 and in_numbers < length and in_words < 0.55 * length


def is_digest(value: str) -> bool:
    """A commit hash, checksum or UUID. It is a secret only where a label says so outright."""
    return bool(re.fullmatch(r"(?:sha\d+[:-].*|(?:0x)?[0-9a-f-]+|[0-9A-F-]+)", value))


def is_named_thing(value: str) -> bool:
    """A link, a path or a public id, which may well have a random part."""
    return bool(re.search(_NAMED_THING, value))


def is_strong_password(value: str) -> bool:
    """Whether it looks like a password with hardly any help from a label."""
    if len(value) < 8 or is_digest(value) or is_term(value):
        return False
    has_mark = re.search(r"[!#$%^&*]|@(?![\w-]+\.[a-z]|v?\d+\.|v\d)", value.strip("*"))
    is_mixed = re.search(r"\d|[a-z][A-Z]{2}|[A-Z]{2}.*[a-z]", value) and re.search("[A-Za-z]", value)
    return bool(has_mark and is_mixed) or is_random(value)


def is_likely_password(value: str) -> bool:
    """A strong password, or one as people make them up: a word or two and a number, or four odd words."""
    if re.fullmatch(r"[a-z]{3,}(?:-[a-z]{3,}){3,}", value):
        return not any(map(describes, value.removeprefix("correct-").split("-")))
    made_up = re.fullmatch(
        r"[A-Za-z][a-z]{2,}(?:(?:[-_.][A-Za-z]{3,})+[-_.]?|[A-Z][a-z]+)?\d+[!@#$%]*", value
    )
    return not is_term(value) if made_up else is_strong_password(value)


def _is_word(piece: str) -> bool:
    return 3 <= len(piece) <= 20 and bool(
        re.fullmatch(r"(?i)(?>[b-df-hj-np-tv-xz]{0,4}[aeiouy]{1,3})+[a-z]{0,4}", piece)
    )
