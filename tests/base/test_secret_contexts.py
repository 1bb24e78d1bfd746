"""Secrets in configuration, in command lines and apart from their labels, and the talk that must still pass."""

import pytest
from support.secret_samples import HEX, Maker

from whyso.base import secrets
from whyso.base.errors import SecretError

MAKER = Maker(3)
VALUES = {"<short>": "k9" + MAKER.run(13) + "X", "<long>": MAKER.run(44), "<hex>": MAKER.run(40, HEX)}
LEAKS = [
    "- name: DB_PASSWORD\n  value: <short>",
    '- name: API_TOKEN\n  value: "<short>"',
    '{"name": "DB_PASSWORD", "value": "<short>"}',
    '{\n "name": "DB_PASSWORD",\n "value": "<short>"\n}',
    '<add key="DbPassword" value="<short>" />',
    "<key>password</key>\n<string><short></string>",
    '<property name="password" value="<short>"/>',
    "db.example.invalid:5432:app:bob:<short>",
    "localhost:5432:*:postgres:<short>",
    "*:*:*:bob:<short>",
    "jdbc:oracle:thin:bob/<short>@db:1521/x",
    "sqlplus bob/<short>@db",
    "auth=('bob','<short>')",
    'auth=HTTPBasicAuth("bob", "<short>")',
    'new NetworkCredential("bob", "<short>")',
    'smtp.login("bob@x.org", "<short>")',
    "keytool -storepass <short>",
    "keytool -keypass <short>",
    "echo <short> | docker login --password-stdin",
    "echo '<short>' | sudo -S ls",
    "echo <hex> | gh auth login --with-token",
    "echo bob:<short> | chpasswd",
    "https://<hex>@git.example.invalid/r.git",
    "https://<long>@dev.azure.com/x",
    "https://<hex>:x-oauth-basic@github.com/x",
    "redis://:<short>@host",
    "machine x.org login bob password <short>",
    "machine x.org\nlogin bob\npassword <short>",
    "openssl enc -pass pass:<short>",
    "openssl rsa -passin pass:<short>",
    "htpasswd -b f bob <short>",
    "ldapsearch -D x -w <short>",
    "sqlcmd -U sa -P <short>",
    "az login -u bob -p <short>",
    "zip -P <short> a.zip",
    "7z a -p<short> x",
    "smbclient //x -U bob%<short>",
    "Server=x;Uid=a;Pwd=<short>;",
    "PGPASSWORD=<short> psql",
    "CREATE USER bob WITH PASSWORD '<short>';",
    "//registry.npmjs.org/:_authToken=<long>",
    "ConvertTo-SecureString '<short>' -AsPlainText",
    "AccountKey=<long>==",
    "bob:$6$saltsalt$<long>:19000:0",
    "bob:$2y$10$<long>abcde",
    "$argon2id$v=19$m=65536,t=3,p=4$<short>$<long>",
    "client-key-data: <long>",
    "wget --http-password=<short>",
    "mongo -u a -p <short>",
    "AUTH <short>",
    "gh secret set DB_PASSWORD --body <short>",
    "aws configure set aws_secret_access_key <long>",
    "define('DB_PASSWORD', '<short>');",
    'setPassword("<short>")',
    "ENV DB_PASSWORD <short>",
    "os.environ['API_KEY'] = '<short>'",
    'variable "db_password" {\n  default = "<short>"\n}',
    "net user bob <short> /add",
    "rabbitmqctl add_user bob <short>",
    "snmpwalk -c <short> host",
    "Password:\n<short>",
    "The staging password is:\n\n<short>",
    "The password is\n<short> for now",
    "密码：\n<short>",
    "password:\n- <short>",
    "## Staging password\n\n<short>",
    "| user | password |\n|---|---|\n| bob | x |\n| al | <short> |",
    "| 账号 | 密码 |\n|---|---|\n| bob | <short> |",
    "What is the staging password? It is <short>.",
    "user,password\nbob,<short>",
    "**Question:** What is the staging database password?\n**Chosen:** <short>",
    "**Question:** Which API key do we use for Acme?\n**Chosen:** <long>",
    "**Question:** 测试库的密码是什么？\n**Chosen:** <short>",
    "Das Passwort ist <short>",
    "パスワードは <short>",
    "пароль: <short>",
    "contraseña: <short>",
    "mot de passe : <short>",
    "비밀번호: <short>",
    "senha: <short>",
    "**Chosen:** <short>\n**Decided-by:** agent\n**Justification:** That is the database password.",
    'os.environ.setdefault("SECRET_KEY", "<short>1")',
    "gh secret set DEPLOY --body <short>1",
    "twine upload -u bob -p <short>",
    "ipmitool -U admin -H host -P <short>",
    "lftp -u bob,<short> host",
    "openssl enc -aes-256-cbc -k <short>",
    "ssh-keygen -t ed25519 -N <short>",
    'DriverManager.getConnection(url, "bob", "<short>")',
    "WIFI:T:WPA;S:home;P:<short>;;",
    '{"kty":"RSA","d":"<long>"}',
    "pbkdf2_sha256$260000$salt$<long>=",
    "username bob, pw <short>",
    "nvapi-<long>",
    "phx_<long>",
    "rnd_<long>",
    "AVNS_<long>",
    "npg_<short>",
    "密钥如下：\n<long>",
    "The password is below.\n\n<short>",
    "Staging database password (temporary)\n<short>",
    "Which key do we use for Acme?\n<long>",
    "How do we log in to staging?\nadmin / <short>",
    "What should the admin password be?\nTr0ub4dor&3",
]
TALK = [
    "token: cl100k_base",
    "api_key: gpt-4o-mini-2024-07-18",
    "password: !vault |",
    "secret: projects/123456789/secrets/db/versions/3",
    "login(user='', passwd='', acct='')",
    "password = auth[2]",
    "**Chosen:** <short>\n**Justification:** It is the password manager's item id.",
    "docker run -u 1000:1000 -p 8080:80 image",
    "psql -U app -p 5432",
    'socket.connect(host, port, "TLSv1.3")',
    "Token counting uses Qwen2TokenizerFast",
    "Which auth?\nOAuth2&OIDC",
    "Which key?\ntenant_id+created_at",
    "tokenizer: cl100k_base",
    "token = o200k_base",
    "key: sha256_digest_v2",
    "token: gpt2_medium",
    "token: p50k_edit",
    "secret: k8s_secret_v1",
    "token: bert-base-uncased",
    "api_key: llama3_70b_instruct",
    "token: text-embedding-3-small",
    "token: x86_64-unknown-linux-gnu",
    "**Question:** How are passwords hashed?\n**Chosen:** argon2id",
    "**Question:** Which password hash?\n**Chosen:** PBKDF2-HMAC-SHA256",
    "**Question:** Which password library?\n**Chosen:** passlib1.7.4",
    "**Question:** Which password manager?\n**Chosen:** KeePassXC2",
    "**Question:** Which cache key?\n**Chosen:** <long>",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db-v2",
    "git@github.com:a/b.git and https://bob@bitbucket.org/x",
    "12:30:45:app:started",
    "| key | value |\n|---|---|\n| timeout30 | x |",
    "| Token | Meaning |\n|---|---|\n| IDENT_2 | x |\n| color-primary-500 | y |",
    "**Question:** Which token limit?\n**Chosen:** claude-3-5-sonnet-20241022",
    "**Question:** Password rules?\n**Chosen:** NIST SP800-63B",
    "**Question:** Password reset mail via?\n**Chosen:** Office365",
    "**Question:** Which token encoding?\n**Chosen:** cl100k_base",
]


def filled(text):
    for mark, value in VALUES.items():
        text = text.replace(mark, value)
    return text


@pytest.mark.parametrize("text", LEAKS)
def test_the_value_is_masked_and_no_line_is_lost(text):
    masked = secrets.mask(filled(text))
    assert "[redacted:" in masked and masked.count("\n") == text.count("\n")
    assert [value for value in VALUES.values() if value in masked] == []


@pytest.mark.parametrize("text", TALK)
def test_names_and_talk_pass(text):
    assert secrets.find(filled(text)) == []


def test_a_label_does_not_reach_into_the_next_entry():
    assert secrets.find(filled("## What is the password?\n\nAsk Ann.\n\n## Build\n\n<short>\n")) == []


def test_a_refusal_names_the_field_that_has_the_value():
    fields = {"question": "What is the staging password?", "options": ["none", VALUES["<short>"]], "why": "w"}
    with pytest.raises(SecretError, match="'options'"):
        secrets.screen(fields)


def test_no_writer_takes_a_value_whose_label_is_in_another_field(scratch):
    value = VALUES["<short>"]
    asking = ("record", "What is the staging database password?", "--why", "w")
    scratch.run(*asking, "--chosen", value, "--reversible", status=1)
    scratch.run("note", "Staging DB password", "--conclusion", f"It is {value}.", status=1)
    waiting = scratch.json(*asking, "--chosen", "Ask", "--irreversible", status=3)["id"]
    scratch.run("answer", waiting, "--chosen", value, status=1)
    written = [path for path in scratch.root.rglob("*") if path.is_file()]
    assert [path for path in written if value.encode() in path.read_bytes()] == []


def test_paths_that_differ_only_in_a_secret_stay_apart():
    one, other = (secrets.safe_path(f"adr/1-ghp_{MAKER.run(36)}.md") for _ in range(2))
    assert one != other and one.startswith("adr/1-[redacted:github-token") and one.endswith("].md")
    assert secrets.safe_path(one) == one
