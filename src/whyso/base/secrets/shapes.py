"""Secrets known by their form: vendors' tokens, keys, URLs, headers and command lines.

A rule is (kind, lower-case trigger words split by `|`, pattern). The pattern is matched where the trigger
starts; the value is its group, or all of it. `\\w` is ASCII, since Chinese sets no space before a token.
"""

import re

from whyso.base.secrets import values

_Rule = tuple[str, str, str]

_GITLAB = "glpat-|glptt-|glrt-|gldt-|glcbt-|glffct-|glft-|glimt-|glagent-|gloas-|glsoat-"
_TOKENS: tuple[_Rule, ...] = (
    ("1password-token", "ops_ey", r"ops_eyJ[\w+/=-]{40,}"),
    ("1password-key", "a3-", r"A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}"),
    ("adobe-secret", "p8e-", r"p8e-[\w-]{30,}"),
    ("aiven-password", "avns_", r"AVNS_[\w-]{16,}"),
    ("age-key", "age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{40,}"),
    ("airtable-token", "pat", r"pat[^\W_]{14}\.[0-9a-f]{64}"),
    ("alibaba-access-key", "ltai", r"LTAI[^\W_]{12,}"),
    ("anthropic-key", "sk-ant-", r"sk-ant-[\w-]{20,}"),
    ("api-key", "sk-", r"sk-(?!ant-|proj-|svcacct-|admin-|or-)[\w-]{16,}"),
    ("artifactory-token", "akcp|cmvmd", r"(?:AKCp|cmVmd)[^\W_]{50,}"),
    ("atlassian-token", "atatt|atbb", r"AT(?:ATT|BB)[\w=-]{24,}"),
    ("aws-access-key", "akia|asia|abia", r"A[KSB]IA[A-Z0-9]{16,}"),
    ("aws-bedrock-key", "absk", r"ABSK[A-Za-z0-9+/]{100,}=*"),
    ("brevo-key", "xkeysib-", r"xkeysib-[\w-]{40,}"),
    ("buildkite-token", "bkua_", r"bkua_\w{30,}"),
    ("circleci-token", "ccipat_", r"CCIPAT_\w{30,}"),
    ("clojars-token", "clojars_", r"CLOJARS_[^\W_]{50,}"),
    ("crates-token", "cio", r"cio[^\W_]{32}\b"),
    ("databricks-token", "dapi", r"dapi[0-9a-f]{32,}(?:-\d)?"),
    ("digitalocean-token", "dop_v1_|doo_v1_|dor_v1_", r"do._v1_\w{40,}"),
    ("discord-token", "mt|mj|nz|nj", r"[MN][\w-]{22,27}\.[\w-]{6}\.[\w-]{27,}"),
    ("docker-token", "dckr_", r"dckr_[po]at_[\w-]{20,}"),
    ("doppler-token", "dp.pt.|dp.st.|dp.sa.", r"dp\...\.(?:[\w-]{1,35}\.)?\w{30,}"),
    ("dropbox-token", "sl.", r"sl\.(?:u\.)?[\w-]{100,}"),
    ("duffel-token", "duffel_", r"duffel_(?:live|test)_[\w=-]{40,}"),
    ("dynatrace-token", "dt0c01.", r"dt0c01\.\w{24}\.\w{60,}"),
    ("easypost-key", "ezak|eztk", r"EZ[AT]K[^\W_]{50,}"),
    ("facebook-token", "eaa", r"EAA[^\W_]{60,}"),
    ("figma-token", "figd_", r"figd_[\w-]{30,}"),
    ("flutterwave-key", "flwseck", r"FLWSECK[\w-]{12,}"),
    ("fly-token", "fo1_|fm2_|fm1r_|fm1a_", r"f\w{2,3}_[\w+/=-]{40,}"),
    ("github-token", "ghp_|gho_|ghu_|ghs_|ghr_|github_pat_", r"(?:gh._|github_pat_)\w{16,}"),
    ("gitlab-token", _GITLAB, r"gl[a-z]+-[\w-]{16,}(?:\.\w\w\.\w{9})?"),
    ("google-api-key", "aiza", r"AIza[\w-]{30,}"),
    ("google-oauth-secret", "gocspx-", r"GOCSPX-[\w-]{20,}"),
    ("google-oauth-token", "ya29.|1//0", r"(?:ya29\.(?:\w\.)?|1//0)[\w-]{20,}"),
    ("grafana-token", "glsa_|glc_", r"gl[a-z]+_[\w+/=]{32,}"),
    ("grafana-token", "eyjrijoi", r"eyJrIjoi[\w+/]{60,}=*"),
    ("groq-key", "gsk_", r"gsk_\w{30,}"),
    ("heroku-key", "hrku-", r"HRKU-[\w-]{30,}"),
    ("hubspot-token", "pat-na|pat-eu", r"pat-\w{3}-[0-9a-f-]{36}"),
    ("huggingface-token", "hf_|api_org_", r"(?:hf|api_org)_[^\W_]{30,}"),
    ("jwt", "eyj", r"eyJ[\w-]{8,}+=*+\.[\w=-]{2,}(?:\.[\w-]+){0,3}"),
    ("langsmith-key", "lsv2_", r"lsv2_\w{30,}"),
    ("linear-key", "lin_api_", r"lin_api_\w{30,}"),
    ("mailgun-key", "key-", r"(?<!-)key-[0-9a-z]{32}\b"),
    ("neon-password", "npg_", r"npg_[^\W_]{12,}"),
    ("netlify-token", "nfp_", r"nfp_\w{30,}"),
    ("new-relic-key", "nrak-|nrii-", r"NR..-[\w-]{24,}"),
    ("notion-token", "ntn_|secret_", r"(?:ntn|secret)_[^\W_]{40,}"),
    ("npm-token", "npm_", r"npm_[^\W_]{30,}"),
    ("nuget-key", "oy2", r"oy2[a-z0-9]{43}\b"),
    ("nvidia-key", "nvapi-", r"nvapi-[\w-]{40,}"),
    ("openai-key", "sk-proj-|sk-svcacct-|sk-admin-", r"sk-[\w-]{24,}"),
    ("openrouter-key", "sk-or-", r"sk-or-[\w-]{24,}"),
    ("perplexity-key", "pplx-", r"pplx-\w{40,}"),
    ("pinecone-key", "pcsk_", r"pcsk_\w{30,}"),
    ("planetscale-token", "pscale_", r"pscale_(?:tkn|pw|oauth)_[\w=.-]{30,}[\w=-]"),
    ("posthog-key", "phx_", r"phx_[^\W_]{40,}"),
    ("postman-key", "pmak-", r"PMAK-[\w-]{40,}"),
    ("prefect-key", "pnu_", r"pnu_[^\W_]{36,}"),
    ("pulumi-token", "pul-", r"pul-[0-9a-f]{40,}"),
    ("pypi-token", "pypi-", r"pypi-Ag[\w-]{30,}"),
    ("readme-key", "rdme_", r"rdme_[^\W_]{60,}"),
    ("render-key", "rnd_", r"rnd_[^\W_]{24,}"),
    ("replicate-token", "r8_", r"r8_\w{30,}"),
    ("resend-key", "re_", r"re_[^\W_]{8}_[^\W_]{24}\b"),
    ("rubygems-key", "rubygems_", r"rubygems_[0-9a-f]{40,}"),
    ("sendgrid-key", "sg.", r"SG\.[\w-]{16,}+\.[\w-]{16,}"),
    ("sentry-token", "sntrys_|sntryu_", r"sntry._[\w+/=]{40,}"),
    ("shippo-token", "shippo_", r"shippo_(?:live|test)_[0-9a-fA-F]{40}"),
    ("shopify-token", "shpat_|shpca_|shppa_|shpss_", r"shp.._\w{30,}"),
    ("slack-token", "xox|xapp-", r"(?:xoxe\.)?(?:xox[a-z]|xapp)-[\w-]{10,}"),
    ("sonar-token", "squ_|sqp_|sqa_", r"sq._[0-9a-f]{40,}"),
    ("sourcegraph-token", "sgp_", r"sgp_\w{40,}"),
    ("square-token", "sq0", r"sq0(?:atp|csp)-[\w-]{20,}"),
    ("stripe-key", "sk_|rk_live_|rk_test_|whsec_", r"(?:.k_(?:live_|test_)?|whsec_)[^\W_]{16,}"),
    ("supabase-key", "sbp_|sb_secret_", r"sb(?:p|_secret)_[\w-]{24,}"),
    ("tailscale-key", "tskey-", r"tskey-[\w-]{20,}"),
    ("tavily-key", "tvly-", r"tvly-[\w-]{24,}"),
    ("tencent-access-key", "akid", r"AKID[^\W_]{28,}"),
    ("twilio-key", "|".join(f"sk{digit:x}" for digit in range(16)), r"SK[0-9a-fA-F]{32}\b"),
    ("vault-token", "hvs.|hvb.", r"hv.\.[\w-]{20,}"),
    ("volcengine-access-key", "aklt", r"AKLT[\w-]{30,}"),
    ("xai-key", "xai-", r"xai-\w{40,}"),
)

_PGPASS = (
    r"(?<![\w.*:-])[\w.*-]++:(?:\d{4}|\*):[\w*-]++:[\w*.@-]++:([!#-&(-9;-_a-~]{3,}[\w!#$%&@^=+])(?![\w:])"
)
# The trigger of these lies inside the match, which is looked for from a little way before it.
_AROUND: tuple[_Rule, ...] = (
    ("sentry-dsn", ".ingest.", r"//([0-9a-f]{32})@\w+\.ingest\."),
    ("azure-client-secret", "q~", r"(?<![\w~])[\w~.]{3}\dQ~[\w~.-]{30,33}[\w~-]"),
    ("mailchimp-key", "-us1|-us2|-us3|-us4|-us5|-us6|-us7|-us8|-us9", r"\b[0-9a-f]{32}-us\d\d?\b"),
    ("telegram-token", ":aa", r"(?<!\d)\d{8,10}:AA[\w-]{30,}"),
    ("terraform-token", ".atlasv1.", r"\b\w{14}\.atlasv1\.[\w=-]{40,}"),
    ("url-password", ":5432:|:5433:|:6432:|:*:", _PGPASS),
    ("url-password", "@tcp(", r"\b\w++:([!-~]{3,60}?)@tcp\("),
)

# A password may hold an unescaped @ or /, but host:8080/@user holds none.
_URL = (
    r"://[\w.%+@~$-]{0,99}+:(?!\d{1,5}[/?#,)\]`])([!#-&(-;=?-_a-~]{1,200}?)"
    r"@[\w\[$<{](?![\w.!#$%^&*+-]{0,60}+@)"
)
_HEADER = r"""(?i)authorization["'*`\]]{0,3} ?[:=：][ "'*`]{0,5}(?:[a-z-]{3,10} )?([\w.~+/:=-]{7,}[\w+/=-])"""
_ARGUMENT = r"""["']?((?<=")[ !#-~]+(?=")|(?<=')[ -&(-~]+(?=')|[!#-&(-_a-~]*[\w!#$%&@^=+])"""
_OPTIONS = r"(?: [!-{]{1,99}+){0,10}? "
_QUOTED_PAIR = rf"""(?i)\w+ ?=? ?\(\s?(?:["'][^"'\n]{{1,80}}["']|\w+), ?(?=["']){_ARGUMENT}"""
_PIPED = (
    rf"""\w++(?: -n| ["']%s["'])? (?:["']?\w+:)?{_ARGUMENT}["']? ?\|[^\n|]{{0,120}}?"""
    r"(?:-stdin|--with-token|sudo -\w*S|chpasswd|secret (?:set|put|create))"
)
_PASSWORD_HASH = r"\$(?:2[aby]|[156y]|apr1|argon2\w+)\$(?:[\w=,./+]{1,40}\$){1,3}[\w./+]{20,}"
# The programs that take a password on their command line, with what comes before it.
_PASSWORD_OPTIONS = {
    "mysql|mariadb|7z ": "-p",
    "sshpass|docker login|mongosh|mongo -|mongodump|mongorestore": "-p ?",
    "redis-cli": "-a ",
    "ldapsearch|ldapmodify|ldapadd": "-w ",
    "sqlcmd|zip -": "-P ?",
    "smbclient": r"-U ?[\w\\/.@-]+%",
    "snmpwalk|snmpget": "-c (?!public)",
    "rabbitmqctl": r"(?:add_user|change_password) \S+ ",
}
_BREAK = r"""(?:[ \t"',+]{0,9}(?:\r?\n|\r|\\r\\n|\\n)[ \t>"']{0,40}| )"""
_PEM = (
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    rf"(?:{_BREAK}(?:Proc-Type|DEK-Info|Version|Comment): [ -\[\]-~]{{1,80}}+){{0,4}}"
    rf"{_BREAK}{{0,2}}(?:[A-Za-z0-9+/=]{{16,}}+|(?:MI|b3Bl)[A-Za-z0-9+/]++)(?:\.\.\.)?"
    rf"(?:{_BREAK}[A-Za-z0-9+/=]{{16,}}+(?![\w.:-]{{2}}(?<!--)))*"
    rf"(?:(?:{_BREAK}[A-Za-z0-9+/=.]{{1,76}}+){{0,3}}{_BREAK}{{0,2}}-----END [A-Z0-9 ]{{1,40}}-----"
    rf"|{_BREAK}[A-Za-z0-9+/]{{1,15}}=+(?!\S))?"
)

# The surroundings say that the value is a secret, whatever it looks like.
_CONTEXTS: tuple[_Rule, ...] = (
    ("private-key", "-----begin", _PEM),
    ("private-key", "ls0tls1crudjti", r"LS0tLS1CRUdJTi(?:BSU0Eg|BQUklW|BFQyBQ|BPUEVO)[\w+/=]{40,}"),
    ("private-key", "private-lines:", rf"Private-Lines: \d+{_BREAK}((?:{_BREAK}?[A-Za-z0-9+/=]{{16,}}+)+)"),
    ("url-password", "://", _URL),
    *(
        ("password", names, rf"[\w-]++{_OPTIONS}{lead}{_ARGUMENT}")
        for names, lead in _PASSWORD_OPTIONS.items()
    ),
    (
        "url-password",
        "jdbc:oracle:|sqlplus |expdp |impdp ",
        r"(?:jdbc:oracle:\w+:|\w+ )\w+/([!-?A-~]{3,100})@",
    ),
    ("password", "storepass |keypass |securestring ", rf"""\w++ (?:-String )?(?=\S*\d|["']){_ARGUMENT}"""),
    ("password", "net user ", rf"net user \S+ (?=\S*\d){_ARGUMENT}"),
    ("password", "auth=(|auth = (|auth(", _QUOTED_PAIR),
    ("password", "echo |printf ", _PIPED),
    ("password-hash", "$2a$|$2b$|$2y$|$1$|$5$|$6$|$y$|$apr1$|$argon2", _PASSWORD_HASH),
    ("password-hash", "pbkdf2_", r"pbkdf2_\w+\$\d+\$[\w./+]+\$[\w./+]{20,}=*"),
    ("private-key", '"d":', r'"d": ?"([\w-]{43,})"'),  # of a JSON Web Key
    ("url-token", "s://", r"s://([\w-]{20,200}+)(?::[\w-]{0,20})?@\w"),
    ("password", "curl ", rf"""curl{_OPTIONS}(?:-u ?|--user[ =])["']?[\w.@+-]*+:{_ARGUMENT}"""),
    ("password", "identified ", rf"""(?i)identified (?:with \w+ )?by (?=["']){_ARGUMENT}"""),
    ("password", "requirepass ", rf"""requirepass (?=["']|\S*\d){_ARGUMENT}"""),
    ("authorization", "authorization", _HEADER),
    ("authorization", "basic ", r"Basic ((?=\w*[0-9=]|\w*[A-Z]{2})[A-Za-z0-9+/]{10,}+=*)(?![\w-])"),
    ("signed-url", "sig=|signature=", r"(?i)(?<=[?&;-])sig(?:nature)?=([\w%+/=-]{16,})"),
    ("otp-secret", "otpauth://", r"otpauth://\S{1,200}?secret=(\w{16,})"),
    ("webhook", "hooks.slack.com/", r"hooks\.slack\.com/[a-z]+/([\w/]{20,})"),
    ("webhook", "/api/webhooks/", r"/api/webhooks/\d+/([\w-]{20,})"),
    ("webhook", "/bot/v2/hook/", r"/bot/v2/hook/([\w-]{20,})"),
    ("webhook", "/webhook/send?", r"/webhook/send\?key=([\w-]{20,})"),
    ("webhook", "office.com/webhook", r"office\.com/webhook\w*/([\w@/-]{40,})"),
    ("webhook", "hooks.zapier.com/", r"hooks\.zapier\.com/hooks/catch/(\d+/\w{5,})"),
    ("telegram-token", "telegram.org/bot", r"telegram\.org/bot(\d+:[\w-]{30,})"),
)

# Any program's options and any function's arguments: here the value must look like a password too.
_HINTS: tuple[_Rule, ...] = (
    ("password", " -u ", rf""" -[uU] (?:[!-~]{{1,80}}+{_OPTIONS}-[pP] ?|["']?[\w.@-]++[:,]){_ARGUMENT}"""),
    ("password", "openssl |ssh-keygen ", rf"[\w-]++{_OPTIONS}-[kKNP] {_ARGUMENT}"),
    (
        "password",
        "connect(|connection(",
        rf"""\w++\([^,\n]{{1,200}}+, ?[^,\n]{{1,80}}+, ?(?=["']){_ARGUMENT}""",
    ),
    ("password", ";p:", r";P:([^;\s]{8,63});"),  # a Wi-Fi code
)

_FAMILIES = (_TOKENS, _AROUND, _CONTEXTS, _HINTS)
BY_TRIGGER = {word: (rule, family) for family in _FAMILIES for rule in family for word in rule[1].split("|")}
_MAY_BE_SHORT = ("password", "password-hash", "url-password", "authorization", "private-key", "signed-url")
OF_LONG_VALUES = [word for word, (rule, _) in BY_TRIGGER.items() if rule[0] not in _MAY_BE_SHORT]

# A value is judged by this much of it, so that a line of nothing but triggers takes linear time.
_WINDOW = 700
_LEAD = 80


def spans_at(text: str, position: int, word: str) -> list[tuple[int, int, str]]:
    """The value, if any, of the rule whose trigger `word` starts at `position`."""
    (kind, _, source), family = BY_TRIGGER[word]
    if family is _TOKENS and not _starts_word(text, position):
        return []
    pattern = re.compile(source, re.ASCII)
    if family is _AROUND:
        nearby = pattern.finditer(text, max(0, position - _LEAD), position + _LEAD)
        match = next((match for match in nearby if match.start() <= position < match.end()), None)
    else:
        match = pattern.match(text, position, position + _WINDOW)
    if not match:
        return []
    # Nothing but a secret fills the window, and covering it spares judging each trigger inside.
    if match.end() < position + _WINDOW and not _is_real(match[pattern.groups], kind):
        return []
    if family is _HINTS and not _looks_like_password(match[1]):
        return []
    whole = pattern.match(text, match.start())
    return [(*whole.span(pattern.groups), kind)] if whole else []


def _starts_word(text: str, position: int) -> bool:
    before = text[position - 1 : position]
    if not (before.isascii() and before.isalnum()):
        return True
    # An escape such as \n or %3D ends in a letter or digit, yet parts words.
    return text[position - 2 : position - 1] == "\\" or text[position - 3 : position - 2] == "%"


def _looks_like_password(value: str) -> bool:
    is_name = ":" in value or values.is_reference(value) or values.is_named_thing(value)
    return not is_name and values.is_strong_password(value)


def _is_real(value: str, kind: str) -> bool:
    if kind == "private-key":
        return True
    if values.is_placeholder(value):
        return False
    if kind in ("password", "url-password"):
        return not values.is_stand_in(value)
    return not values.is_phrase(value)
