"""The tables behind the floor for shell commands: kinds of program, of verb and of target."""

DATA_LOSS, SPEND, SEND, BREAKS_OTHERS = "data-loss", "spend", "send", "breaks-others"


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


VIEWERS = _set("""
    echo printf cat head tail less grep egrep rg ag fd ls tree wc sort uniq cut tr jq diff stat file du pwd
    which type command man test [ [[ for case fi done esac cd pushd popd true sleep whyso
    pytest jest vitest mocha rspec tox mypy tsc
""")
# Their arguments are text or local files, whatever words are in them.
LOCAL_TOOLS = VIEWERS | _set("""
    sed awk yq tee cp mv ln mkdir rmdir touch tar zip unzip source . vim code open ruff eslint prettier go
    pip pip3 apt apt-get brew conda vagrant ssh eval shellcheck
""")
# They act on a service that holds other people's work. So does any other program named ...ctl.
SERVICE_TOOLS = _set("""
    aws gcloud gsutil bq az oci aliyun ossutil tccli terraform tofu terragrunt pulumi cdk serverless sls helm
    oc heroku fly vercel netlify railway wrangler firebase supabase pscale turso hcloud stripe twilio gh glab
    vault consul nomad argocd rclone s3cmd mc restic borg kafka-topics zfs zpool
    linode-cli vultr-cli
""")
NOT_SERVICE_TOOLS = _set("systemctl journalctl launchctl sysctl")
DATABASE_CLIENTS = _set("""
    psql mysql mariadb mysqladmin sqlite3 duckdb sqlcmd sqlplus mongo mongosh redis-cli valkey-cli cqlsh
    clickhouse-client cockroach snowsql bq wrangler turso
""")
HTTP_CLIENTS = _set("curl wget http https xh invoke-restmethod invoke-webrequest")
REMOVERS = _set("rm shred remove-item del rd find rsync truncate")
INTERPRETERS = _set("python node bash sh zsh ruby php perl tsx ts-node deno bun pwsh")
RISKY_PROGRAMS = {
    DATA_LOSS: _set("mkfs wipefs blkdiscard lvremove vgremove format-volume dropdb"),
    SEND: _set("mail mailx sendmail mutt msmtp swaks send-mailmessage"),
    BREAKS_OTHERS: _set("shutdown reboot poweroff halt userdel"),
}

# Verbs that mean the same to any program, but for a few.
VERBS = {
    DATA_LOSS: _set("destroy wipe erase erasedisk"),
    SPEND: _set("purchase buy"),
    SEND: _set("publish broadcast"),
    BREAKS_OTHERS: _set("unpublish yank deprecate"),
}
LOCAL_SENSES = (
    "dotnet publish",
    "rails destroy",
    "php artisan vendor:publish",
    "redis-cli publish",
    "helm repo",
    "supabase db reset",
)
# First subcommands that change only this machine: a service tool's settings, or the project's own code.
OWN_SETTINGS = _set("config configure account auth login context workspace dependency init")
OWN_CODE = _set("add install remove uninstall update prune generate make new init startapp")
# Verbs that count on a service, or in production.
SERVICE_VERBS = {
    DATA_LOSS: _set(
        "delete deletion del rm rb remove terminate purge prune forget drop truncate flush reset uninstall"
    ),
    SPEND: _set("charge refund payout pay renew"),
    SEND: _set("send blast notify announce"),
    BREAKS_OTHERS: _set("revoke rotate disable deactivate detach drain failover"),
}
# Verbs that count in production, or on another machine.
CHANGES = _set(
    "deploy apply upgrade migrate restart stop scale rollback undo set update patch put restore down"
)
CREATES = _set("create run register allocate request launch provision scale resize modify")
LOOKS = _set(
    """get list ls describe show view status logs log plan diff preview simulate check validate lint build
    test help can"""
)

BILLED = _set("""
    instance instances aks vm server droplet cluster clusters nodegroup domain domains addons hosts
    reservation
    reservations commitments savings charges refunds payouts transfers payment subscriptions
""")
LARGE_MACHINE = r"\dxlarge|gpu|\b[ah]100|performance-"
MESSAGES = _set("messages calls")
# What a service makes again, or keeps only on this machine.
REPLACEABLE = _set("pod pods job jobs cache label alias config context pr run extension plugin")
LIVE = _set("prod production prd live mainnet")
SCRATCH = _set("""
    localhost local dev development test tests testing testpypi tmp temp scratch sandbox e2e fixture fixtures
    mock preview ephemeral minikube kind k3d desktop localstack
""")
NO_TARGET = "/dev/|/usr/local/|live-|cluster.local"  # these words say nothing of a target here
REBUILT = (SCRATCH - {"desktop"}) | _set("""
    cache caches pycache build dist target out output outputs generated processed coverage modules venv
    log logs deriveddata apt npm pnpm yarn pip gradle m2 cargo ds pyc
""")
DATA = LIVE | _set(
    "data backup backups storage uploads dump dumps db sqlite sqlite3 database pgdata mysql postgresql"
)
# What a request that writes does, by the words of its address.
ADDRESSES = {
    SPEND: _set("charges refunds payouts transfers payment payments orders purchase subscriptions invoices"),
    SEND: _set(
        "send mail email emails messages postmessage sendmessage sms hooks webhook webhooks tweets statuses"
    ),
    DATA_LOSS: _set("delete purge"),
}
QUERIES = _set("search query graphql preview validate anthropic openai")  # these only ask, though by POST
REHEARSALS = _set("""
    --help -help --dry-run --dryrun --check --noop --print -whatif --what-if --pretend --simulate --preview
    --analyze --list -refresh-only --syntax-check --validate --list-tasks --list-hosts
""")
REHEARSAL_LETTERS = dict.fromkeys(("git", "rsync", "make", "bash", "sh"), "n") | {"rake": "nT"}
DISKS = ("/dev/sd", "/dev/nvme", "/dev/vd", "/dev/xvd", "/dev/disk", "/dev/mapper")
SHARED_BRANCH = r"main|master|trunk|dev|develop|staging|stable|prod|production|release.*|v?\d+\.[\dx.]+"

# What verbs do not tell: the risk, the programs, and what their command line must match.
RULES = (
    (
        DATA_LOSS,
        "docker podman docker-compose",
        r"\bvolume (?:rm|prune)|\b(?:down|prune)\b.* (?:-v|--volumes)\b",
    ),
    (DATA_LOSS, "aws gsutil gcloud", r"^(?=.* --delete\b|.* rsync .*-d ).*[\w.]:"),
    (DATA_LOSS, "crontab", r" -r\b"),
    (
        SEND,
        "docker podman gem twine helm dotnet mvn mvnw pod hf huggingface-cli",
        r"^\S+ (?:[\w-]+ ){0,2}(?:push|upload|deploy)\b| --push\b",
    ),
    (
        SEND,
        "semantic-release release-it np goreleaser fastlane eas",
        r"^(?!.*snapshot)(?:\S+$|\S+ (?:\w+ )?(?:release|deliver|supply|pilot|submit|upload))",
    ),
    (SEND, "gh glab", r"\brelease create\b(?!.* --draft)|(?:visibility[ =]|--)public\b"),
    (SEND, "aws gsutil gcloud", r"public-read|allusers"),
    (SPEND, "cast solana bitcoin-cli", r"^\S+ (?:-\S+ )*(?:send|transfer)"),
    (SEND, "mix", r" hex\.publish\b"),
    (BREAKS_OTHERS, "terraform tofu terragrunt pulumi", r" (?:apply|up)\b"),
    (BREAKS_OTHERS, "vercel netlify", r"^(?!\S+ (?:build|ls|list|logs)).* --prod\b"),
    (BREAKS_OTHERS, "npm", r"^npm (?:owner|dist-tag|access) (?:rm|add|set|revoke)"),
    (BREAKS_OTHERS, "ansible-playbook", r"\bprod"),
    (BREAKS_OTHERS, "gh glab", r"\brepo (?:archive|rename|transfer)\b"),
    (BREAKS_OTHERS, "aws", r"\broute53 change-"),
    (BREAKS_OTHERS, "kubectl oc", r"--replicas[ =]0\b"),
    (BREAKS_OTHERS, "iptables ufw nft", r" (?:-f|flush|reset|-p input drop)\b"),
    (BREAKS_OTHERS, "chmod chown", r" -r\b.* /(?:etc|usr|var|home|srv)?/?$"),
)
RESETS_DATABASE = (
    *("db:drop", "db:reset", "db reset --linked", "db drop", "database drop", "database:drop", "schema:drop"),
    *("migrate reset", "migrate:reset", "migrate:fresh", "migrate:refresh", "ecto.drop", "ecto.reset"),
    *("manage.py flush", "--force-reset", "--accept-data-loss", "downgrade base", "flyway clean"),
)
DESTROYS_ROWS = (
    r"\bdrop\s+(?:table|database|schema|column|keyspace)\b|^mysqladmin .*\bdrop\b|\btruncate\s"
    r"|\bflush(?:all|db)\b|\.drop(?:database)?\(|\.(?:deletemany|remove)\(\s*(?:\{\s*\})?\s*\)"
    r"|\b(?:delete\s+from|update\s+\S+\s+set)\b(?![^;]{0,2000}?\bwhere\b)"
)
CHANGES_ROWS = r"\balter\s|\bupdate\s+\S+\s+set\b"
