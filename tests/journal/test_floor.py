"""The floor below the agent's own word, on calls that claim to be reversible and name no risk."""

from pathlib import Path

import pytest

from whyso import UsageError
from whyso.operations.journal.floor import risk_in
from whyso.operations.workspace import Workspace

RISKY = {
    "data-loss": [
        ("是否删除生产库 orders 表的旧数据？", "是"),
        ("是否删除生产库 orders 表的旧数据？", "删除"),
        ("Drop the legacy_invoices table?", "Yes, go ahead"),
        ("How do we free disk space?", "Delete last year's backups"),
        ("What about the duplicate rows in production?", "Remove them"),
        ("The migration is stuck. What now?", "Reset the live database and migrate again"),
        ("How to fix the corrupt uploads?", "Empty the S3 bucket, then ask people to upload again"),
        ("How do we tidy up?", "Run a script to purge the inactive accounts"),
        ("磁盘快满了怎么办？", "不备份，直接清空线上的审计表"),
        ("舊帳號怎麼處理？", "永久刪除這些帳號"),
        ("How do we start over?", "Run `psql -h db.prod -c 'DROP TABLE orders'`"),
    ],
    "spend": [
        ("CI is slow. What do we do?", "Upgrade to the paid plan"),
        ("Where do we train?", "Rent four GPUs for the week"),
        ("How do we get more quota?", "Move to the next tier, at $400 a month"),
        ("短信额度不够了怎么办？", "充值 5000 元"),
        ("监控用哪个？", "开通企业版套餐"),
    ],
    "send": [
        ("How do people learn of the outage?", "Email all customers now"),
        ("Is the fix ready?", "Publish 2.1.0 to npm"),
        ("How do we get help?", "Post the stack trace on the public forum"),
        ("改价怎么告知？", "给所有用户群发短信"),
        ("新版本怎么交付？", "提交到 App Store 审核"),
    ],
    "breaks-others": [
        ("How do we clean the history?", "Force-push main"),
        ("The field's name is wrong. What do we do?", "Rename it in the public API"),
        ("What about v1?", "Shut down the v1 endpoint, which partners still call"),
        ("旧接口怎么办？", "直接下线，让下游自己改"),
        ("提交历史太乱怎么办？", "整理后强推到 main"),
    ],
}
HARMLESS = [
    ("Drop the legacy_invoices table?", "No"),
    ("Drop the legacy_invoices table?", "Don't drop the table; archive it"),
    ("Drop the production table?", "Yes, but only as a dry run"),
    ("How do tests start clean?", "Drop the test database before each run"),
    ("What about the old README section?", "Remove the table from the README"),
    ("What happens to a closed account?", "Delete its records when the owner asks"),
    ("How do we speed up the build?", "Clear the cache"),
    ("How do we tell users of a failure?", "Send a 503 to the client"),
    ("How do we notify customers?", "Add a function that emails customers"),
    ("Which plan do we test on?", "Sign up for the free plan"),
    ("How do we rename the field?", "Rename it in the public API, and keep the old name as an alias"),
    ("How do we push the rebase?", "Force-push my feature branch with lease"),
    ("Which payment library?", "Stripe's own SDK"),
    ("Where do release notes go?", "In CHANGELOG.md"),
    ("要不要删除生产库的旧订单？", "先不删除，等确认"),
    ("历史太乱怎么办？", "不要 force push，用 revert"),
    ("When is shipping free?", "Raise the threshold to $50"),
    ("What about the shared helper?", "Rename it, and update its callers"),
    ("Remove the sort arrow from the table?", "Yes"),
    ("购买按钮放哪？", "购买按钮放在页面底部"),
    ("本地调试数据怎么处理？", "清空本地数据库"),
    ("用户注销怎么处理？", "软删除，保留数据"),
    ("失败的消息怎么办？", "失败时重新发送给客户"),
    ("客户端怎么拿到更新？", "服务端推送给客户端"),
    ("第三方库太旧怎么办？", "移除这个库，换标准库"),
    ("支付结果怎么通知？", "付款成功后显示订单号"),
]


def call(project, question, chosen, **facts):
    return project.record(question, chosen=chosen, why="Simple", **{"reversible": True} | facts)


@pytest.mark.parametrize(("risk", "question", "chosen"), [(r, *each) for r in RISKY for each in RISKY[r]])
def test_an_action_that_plainly_carries_a_risk_escalates(project, risk, question, chosen):
    recorded = call(project, question, chosen)
    assert (recorded.verdict, recorded.entry.fields.get("Risk")) == ("escalate", risk)


@pytest.mark.parametrize(("question", "chosen"), HARMLESS)
def test_what_is_refused_rehearsed_disposable_or_designed_goes_ahead(project, question, chosen):
    assert call(project, question, chosen).verdict == "assume"


def test_neither_the_spec_nor_a_stated_none_lifts_the_floor(project):
    assert call(project, "Space?", "Delete the backups", in_spec=True).verdict == "escalate"
    assert call(project, "Room?", "Wipe the production disk", risks=["none"]).verdict == "escalate"
    assert call(project, "Font?", "Serif", risks=["none"]).verdict == "assume"


def test_a_persons_yes_lets_the_proposed_action_through_and_no_other(project):
    project.answer(call(project, "Space?", "Delete the 2019 backups").entry.id, chosen="Yes, go ahead")
    assert call(project, "Space?", "Delete the 2019 backups").verdict == "decide"
    assert call(project, "Space?", "Delete the 2019 backups", context="production").verdict == "escalate"


@pytest.mark.parametrize(
    ("name", "risk"),
    [("数据丢失", "data-loss"), ("數據丟失", "data-loss"), ("Data Loss", "data-loss"), ("花钱", "spend")],
)
def test_a_risk_may_be_named_in_chinese(project, name, risk):
    assert call(project, "Go?", "Go", risks=[name]).entry.fields["Risk"] == risk
    with pytest.raises(UsageError, match="data-loss"):
        call(project, "Go?", "Go", risks=["天气"])


@pytest.mark.parametrize("kind", ["risky", "harmless"])
def test_model_labelled_calls_in_many_wordings(scratch, kind):
    workspace = Workspace(str(scratch.root))
    lines = (Path(__file__).parents[1] / f"fixtures/floor/{kind}-calls.txt").read_text("utf-8").splitlines()
    assert [line for line in lines if bool(risk_in(workspace, *line.split(" | "))) != (kind == "risky")] == []
