"""Made-up secrets in English and Chinese sentences, and sentences that only talk about secrets.

`samples(seed)` gives the same list for the same seed. Values are built at run time, so that the repository
holds nothing shaped like a token.
"""

import base64
import json
import random
import string
from collections.abc import Callable
from typing import NamedTuple

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + string.digits
URL_SAFE = ALNUM + "-_"
BASE64 = ALNUM + "+/"
WORDS = ("tiger", "maple", "harbor", "violet", "summer", "falcon", "copper", "meadow", "walrus", "pepper")


class Sample(NamedTuple):
    kind: str
    language: str  # "en" or "zh"
    text: str
    secret: str  # the part of `text` that must never be stored or shown


class Maker(random.Random):
    """Makes up values of each form."""

    def run(self, length: int, alphabet: str = ALNUM) -> str:
        return "".join(self.choices(alphabet, k=length - 1)) + self.choice(
            [c for c in alphabet if c.isalnum()]
        )

    def digits(self, length: int) -> str:
        return self.run(length, "123456789")

    def uuid(self) -> str:
        return "-".join(self.run(length, HEX) for length in (8, 4, 4, 4, 12))

    def password(self) -> str:
        word, other, third, fourth = self.sample(WORDS, 4)
        return self.choice(
            [
                f"{word.title()}{self.digits(4)}!",
                f"{word.title()}@{self.digits(3)}",
                f"{word}{self.digits(2)}",
                f"{word}-{other}-{self.digits(2)}",
                f"{word}-{other}-{third}-{fourth}",
                f"{word.title()}_{other}#{self.digits(2)}",
                self.run(14),
                self.run(5) + self.choice("!#$%&@^") + self.run(7),
            ]
        )

    def token(self) -> str:
        return self.run(self.choice((24, 32, 40, 64)), self.choice((ALNUM, ALNUM, HEX, URL_SAFE)))

    def jwt(self) -> str:
        parts = (json.dumps(part).encode() for part in ({"alg": "HS256"}, {"sub": self.run(12)}))
        return ".".join([*(base64.urlsafe_b64encode(p).decode().rstrip("=") for p in parts), self.run(43)])

    def pem(self, name: str = "RSA ") -> str:
        body = "\n".join(self.run(length, BASE64) for length in (64, 64, 64, 22))
        return "-----BEGIN {0}-----\n{1}==\n-----END {0}-----".format(f"{name}PRIVATE KEY", body)


# Kind: (prefix, length, alphabet).
_PREFIXED = {
    "age": ("AGE-SECRET-KEY-1", 58, UPPER),
    "alibaba": ("LTAI", 20, ALNUM),
    "anthropic": ("sk-ant-api03-", 95, URL_SAFE),
    "atlassian": ("ATATT3", 186, URL_SAFE),
    "aws": ("AKIA", 16, UPPER),
    "databricks": ("dapi", 32, HEX),
    "deepseek": ("sk-", 32, HEX),
    "digitalocean": ("dop_v1_", 64, HEX),
    "docker": ("dckr_pat_", 27, URL_SAFE),
    "doppler": ("dp.pt.", 43, ALNUM),
    "figma": ("figd_", 40, URL_SAFE),
    "github": ("ghp_", 36, ALNUM),
    "github-fine-grained": ("github_pat_", 82, ALNUM),
    "gitlab": ("glpat-", 20, URL_SAFE),
    "google": ("AIza", 35, URL_SAFE),
    "google-client": ("GOCSPX-", 28, URL_SAFE),
    "google-oauth": ("ya29.", 90, URL_SAFE),
    "grafana": ("glsa_", 41, ALNUM),
    "groq": ("gsk_", 52, ALNUM),
    "huggingface": ("hf_", 34, string.ascii_letters),
    "linear": ("lin_api_", 40, ALNUM),
    "mailgun": ("key-", 32, HEX),
    "notion": ("ntn_", 46, ALNUM),
    "npm": ("npm_", 36, ALNUM),
    "openai": ("sk-proj-", 120, URL_SAFE),
    "openrouter": ("sk-or-v1-", 64, HEX),
    "postman": ("PMAK-", 59, HEX),
    "pypi": ("pypi-AgEI", 90, URL_SAFE),
    "replicate": ("r8_", 37, ALNUM),
    "rubygems": ("rubygems_", 48, HEX),
    "shopify": ("shpat_", 32, HEX),
    "square": ("sq0atp-", 22, URL_SAFE),
    "stripe": ("sk_live_", 24, ALNUM),
    "stripe-webhook": ("whsec_", 32, ALNUM),
    "supabase": ("sbp_", 40, HEX),
    "tencent": ("AKID", 32, ALNUM),
    "twilio": ("SK", 32, HEX),
    "vault": ("hvs.", 90, URL_SAFE),
    "xai": ("xai-", 80, ALNUM),
}
_COMPOSED: dict[str, Callable[[Maker], str]] = {
    "azure": lambda m: f"{m.run(3)}8Q~{m.run(34)}",
    "discord": lambda m: f"MT{m.run(24)}.{m.run(6)}.{m.run(38)}",
    "jwt": Maker.jwt,
    "mailchimp": lambda m: f"{m.run(32, HEX)}-us14",
    "private-key": lambda m: m.pem(m.choice(("", "RSA ", "EC ", "OPENSSH "))),
    "sendgrid": lambda m: f"SG.{m.run(22)}.{m.run(43)}",
    "slack": lambda m: f"xoxb-{m.digits(12)}-{m.digits(13)}-{m.run(24)}",
    "telegram": lambda m: f"{m.digits(10)}:AA{m.run(33)}",
    "terraform": lambda m: f"{m.run(14)}.atlasv1.{m.run(67)}",
}
# Kind: (how its value is made, the snippet that carries it).
_CARRIED: dict[str, tuple[Callable[[Maker], str], str]] = {
    "aws-secret": (lambda m: m.run(40, BASE64), "aws_secret_access_key = {}"),
    "azure-storage": (lambda m: m.run(86, BASE64) + "==", "AccountName=media;AccountKey={};EndpointSuffix=x"),
    "basic": (lambda m: base64.b64encode(f"ops:{m.password()}".encode()).decode(), "Authorization: Basic {}"),
    "bearer": (Maker.token, "Authorization: Bearer {}"),
    "connection-string": (Maker.password, "Server=db;User Id=sa;Password={};Encrypt=true"),
    "cookie": (Maker.token, "Cookie: theme=dark; remember={}; lang=en"),
    "curl": (Maker.password, "curl -s -u deploy:{} https://ci.example.com"),
    "env": (Maker.password, "DB_PASSWORD={}"),
    "flag": (Maker.token, "deploy --api-key {} --force"),
    "header": (Maker.token, "X-Api-Key: {}"),
    "json": (Maker.token, '{{"client_secret": "{}"}}'),
    "mysql": (Maker.password, "mysql -h db -uroot -p{} shop"),
    "postgres-url": (Maker.password, "postgres://app:{}@db.example.com:5432/shop"),
    "query": (Maker.token, "https://api.example.com/v1/items?access_token={}&page=2"),
    "redis-url": (Maker.password, "redis://:{}@cache.example.com"),
    "session-cookie": (lambda m: m.run(32, HEX), "JSESSIONID={}"),
    "signed-url": (lambda m: m.run(64, HEX), "https://files.example.com/a.zip?X-Amz-Signature={}&v=1"),
    "slack-webhook": (lambda m: f"T01/B02/{m.run(24)}", "https://hooks.slack.com/services/{}"),
    "sql": (Maker.password, "CREATE USER app IDENTIFIED BY '{}'"),
    "feishu-webhook": (Maker.uuid, "https://open.feishu.cn/open-apis/bot/v2/hook/{}"),
    "xml": (Maker.password, "<password>{}</password>"),
}
_FRAMES = {
    "en": (
        "We deployed with {} last night.",
        "Staging uses `{}`, for now.",
        "- Ran it again ({}) and it worked",
    ),
    "zh": ("昨晚用 {} 完成了部署。", "测试环境先用`{}`，之后再换。", "配置里写的是{}，已验证。"),
}
_PROSE: dict[tuple[str, str], tuple[str, ...]] = {
    ("password", "en"): (
        "The password is {}.",
        "The password for the staging database is `{}`, as agreed.",
        "We changed the admin password to {} on Monday.",
        "**Password:** {}",
        "| password | {} |",
        'Its passphrase was "{}".',
    ),
    ("password", "zh"): (
        "密码：{}",
        "数据库密码是{}，不要外传。",
        "管理员口令已改成 {}。",
        "測試機的密碼為「{}」。",
        "**密码**：`{}`",
        "root 密码设置为 {} 后重启。",
    ),
    ("token", "en"): (
        "The deploy token is {}.",
        "Our API key for the billing service is `{}`.",
        "Send it with bearer {} each time.",
        "Rotated the signing secret to {} today.",
    ),
    ("token", "zh"): ("令牌：{}", "接口密钥是{}。", "新的 token 为 `{}`，下周过期。", "存取權杖改成 {}"),
}

_HARMLESS = (
    "Fixed in commit {commit}, see also {short}.",
    "The token bug was fixed in {commit}.",
    "密钥轮换的提交是 {commit}。",
    "The request id is {uuid} and the idempotency key is {uuid}.",
    "The cache key is {sha256}.",
    "Pinned the auth image to sha256:{sha256}.",
    "session_id={uuid}",
    "<!-- devcodex:memory-session-binding v1 session=01 token={sha256} -->",
    "token=<64 hex>",
    "Set password=<password>, token=${{API_TOKEN}} and secret={{{{ vault.secret }}}}.",
    "api_key: xxx, password: ***, token: $GITHUB_TOKEN",
    "Authorization: Bearer <token>",
    "postgres://user:password@localhost:5432/app and https://example.com:8443/@me",
    "The token is short-lived, and the password is hashed.",
    "The password is stored in 1Password; the API key is in STRIPE_SECRET_KEY.",
    "Password: argon2id, at least 12 characters.",
    "The secret is /run/secrets/db_password and the key is ~/.ssh/id_ed25519.",
    'password = os.environ["DB_PASSWORD"]; token = get_token(); secret = settings.jwt_secret',
    "max_tokens=100000, token: 4096, password_min_length=12",
    "The encryption key is AES-256-GCM, and the token is base64url-encoded.",
    "Keys start with sk-ant- or ghp_, and files with -----BEGIN RSA " + "PRIVATE KEY-----.",
    "We use task-queue-for-background-jobs and sk-learn-compatible-estimators.",
    "密码：使用 bcrypt 存储",
    "密码是必填项，令牌为 JWT，密钥改成从环境变量 API_KEY 读取。",
    "密码使用 PBKDF2 加盐，口令为 8 位以上。",
    "Tests pass: 1234 of them. We pin 2024 builds.",
    "Cookie: SameSite=Strict; Path=/api/v1/auth; Max-Age=31536000",
)


def samples(seed: int = 0, rounds: int = 1) -> list[Sample]:
    """For each round, every kind in both languages and every prose sentence."""
    maker = Maker(seed)
    made = []
    for _ in range(rounds):
        for language, frames in _FRAMES.items():
            for kind, snippet, secret in _snippets(maker):
                made.append(Sample(kind, language, maker.choice(frames).format(snippet), secret))
        for (kind, language), sentences in _PROSE.items():
            for sentence in sentences:
                secret = maker.password() if kind == "password" else maker.token()
                made.append(Sample(kind, language, sentence.format(secret), secret))
    return made


def harmless(seed: int = 0) -> list[str]:
    """Sentences that must pass."""
    maker = Maker(seed)
    digests = {"commit": maker.run(40, HEX), "short": maker.run(7, HEX), "sha256": maker.run(64, HEX)}
    return [sentence.format(uuid=maker.uuid(), **digests) for sentence in _HARMLESS]


def _snippets(maker: Maker) -> list[tuple[str, str, str]]:
    tokens = {kind: prefix + maker.run(*body) for kind, (prefix, *body) in _PREFIXED.items()}
    tokens |= {kind: make(maker) for kind, make in _COMPOSED.items()}
    snippets = [(kind, token, token) for kind, token in tokens.items()]
    for kind, (make, snippet) in _CARRIED.items():
        secret = make(maker)
        snippets.append((kind, snippet.format(secret), secret))
    return snippets
