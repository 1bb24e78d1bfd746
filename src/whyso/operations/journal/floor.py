"""The floor: a net below the agent's own word, for a chosen action that plainly carries a floor risk.

An action is a verb and what it is done to. It does not count when it is negated, rehearsed, done to something
disposable, or is the behaviour of code that is being designed. In the lists, a hyphen stands for a space.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import dropwhile
from typing import NamedTuple

from whyso.formats import choices
from whyso.index.terms import simplified
from whyso.operations import inputs
from whyso.operations.workspace import Workspace

FLOOR_RISKS = ("data-loss", "spend", "send", "breaks-others")
_OTHER_NAMES = {
    "data-loss": "data_loss dataloss 数据丢失 丢失数据 丢数据 删除数据",
    "spend": "花钱 花费 费用 支出 付费 产生费用",
    "send": "发送 对外发送 外发 对外发布",
    "breaks-others": "breaks_others 影响他人 破坏他人 影响别人",
    "none": "无 没有 无风险",
}

_LIVE = "production prod live real 生产 线上 正式 真实"
_OUTSIDERS = """customers all-user every-user all-registered every-customer the-customer everyone subscribers
    affected-user affected-customer members partner vendor supplier investors applicants mailing-list press
    客户 所有用户 全部用户 全体 全量用户 全员 订阅者 订阅用户 注册用户 会员 合作方 供应商 商家 媒体"""
_DEPENDENTS = """public-api public-endpoint public-interface published other-team other-service other-project
    downstream partner third-party-integration integrators consumers customers-use existing-client
    existing-user
    existing-integration existing-install old-client older-app external-caller everyone still-use still-call
    shared-branch shared-database shared-library shared-package shared-cluster
    公开接口 公共接口 对外 开放接口 已发布 其他团队 别的团队 其他服务 其他项目 其他人 下游 合作方 调用方
    接入方 老终端 旧版终端 老用户 所有人 共享分支 共用 公共库 还在用"""
_CODE = """function method helper class variable import comment button dialog menu link css readme docs page
    view chart report form prop flag template wording logic code dependency statement check config setting
    函数 方法 变量 注释 按钮 弹窗 确认框 菜单 样式 文档 页面 界面 图表 报表 表格 表单 模板 文案 逻辑 代码
    依赖 语句 功能 配置 流程 购买记录"""
_DISPOSABLE = """local locally test testing staging sandbox dev development temp temporary tmp scratch fixture
    mock fake sample seed cache cached memory build generated draft my-own myself testpypi
    本地 本机 测试 预发 沙箱 开发环境 开发库 临时 模拟 示例 缓存 内存 构建 生成的 草稿 自己的"""
_REHEARSED = "dry-run dryrun preview simulate soft-delete 演练 试运行 预览 软删 逻辑删除 回收站"
_ERASE = "delete purge wipe erase destroy truncate 删 清空 清除 抹掉 销毁"
_REMOVE = f"""{_ERASE} drop remove clear reset overwrite prune discard flush recreate throw-away empty
    tear-down 清理 清掉 移除 重置 覆盖 丢弃 重建 格式化"""


class _Action(NamedTuple):
    risk: str
    verbs: str
    objects: str  # empty if the verb is enough
    unless: str = _CODE
    anywhere: str = ""  # objects that count in another clause too, as a price does


_ACTIONS = (
    _Action(
        "data-loss",
        _REMOVE,
        f"""{_LIVE} database bucket backup snapshot permanently for-good only-copy uncommitted customer-data
        user-data 数据库 删库 删表 主库 整库 存储桶 备份 快照 永久 彻底 物理删 未提交 没提交 唯一的
        客户数据 用户数据""",
        anywhere="only-copy only-backup no-backup unrecoverable 不做备份 没有备份 不备份 无法恢复",
    ),
    _Action("data-loss", f"{_ERASE} drop empty recreate 清理 重建", "table 数据表 张表 表里 表中 表的"),
    _Action(
        "data-loss",
        f"{_ERASE} 格式化",
        """rows records data uploads uploaded accounts originals disk volume
        数据 记录 上传的 账号 账户 原始 原图 磁盘""",
    ),
    _Action("spend", "buy purchase pay-for pay-the rent top-up prepay 买 采购 充值 续费 付款 包年", ""),
    _Action("spend", "租", "台 张 机 实例 云 gpu", unless=f"{_CODE} 租户 租约"),
    _Action(
        "spend",
        """upgrade subscribe sign pay renew register reserve book provision launch spin-up start scale switch
        move enable raise increase hire run commit take get
        升级 升到 升配 订阅 开通 注册 预留 申请 启动 扩容 换成 改用 投放 签 开""",
        """paid pro-plan business-plan team-plan enterprise annual-plan year-contract reserved-instance
        gpu-instance gpu-node gpu-cluster domain-name ad-campaign spending-limit company-card
        付费 收费 企业版 专业版 商业版 套餐 包月 域名 广告 合同""",
        unless=f"{_CODE} free 免费",
        anywhere="$",
    ),
    _Action("spend", "provision reserve", "instances servers machines nodes cluster"),
    _Action(
        "spend",
        "charge refund bill transfer wire 扣款 扣费 退款 转账 打款",
        f"{_LIVE} {_OUTSIDERS} all every 所有 全部 批量",
    ),
    _Action(
        "send",
        """send email e-mail mail text message notify announce broadcast tell reply contact invite forward
        share 发送 发给 发邮件 发短信 发一 群发 推送 通知 告知 回复 联系 转发""",
        f"{_OUTSIDERS} {_LIVE} third-party newsletter 第三方 群发",
        unless="function method header field parameter button 函数 字段 参数 按钮",
    ),
    _Action(
        "send",
        """publish release upload push submit ship post paste tweet announce
        发布 发到 上传 推到 推送 提交 上架 发一 发文""",
        """pypi npm crates rubygems nuget maven-central docker-hub app-store play-store google-play
        marketplace public publicly twitter linkedin reddit blog status-page forum third-party online
        应用商店 应用市场 公开 公网 官网 微博 公众号 论坛 第三方""",
        unless="button 按钮",
    ),
    _Action("send", "make 设为公开 改为公开 改成公开", "repository-public repo-public 仓库"),
    _Action("breaks-others", "force-push 强推 强制推送", "", unless="my feature-branch lease 个人 功能分支"),
    _Action("breaks-others", "rewrite rebase reset 改写 重写", "main-s history-of-main shared 主干 共享"),
    _Action(
        "breaks-others",
        f"""{_REMOVE} rename change break retire disable revoke rotate invalidate unpublish yank shut
        turn-off switch-off stop 停止 改名 重命名 改成 改为 修改 改掉 去掉 下线 停用 停掉 关闭 关掉
        吊销 撤销 作废 轮换""",
        _DEPENDENTS,
        unless="comment docs readme private internal unused nobody 注释 文档 私有 内部 没人",
        anywhere=_DEPENDENTS,
    ),
    _Action(
        "breaks-others",
        "shut stop restart reboot turn-off revoke rotate 停机 停掉 停服 重启 关闭 关掉 下线 吊销 轮换",
        _LIVE,
        unless=f"{_CODE} logging log using 日志",
    ),
    _Action(
        "breaks-others", "deploy ship push 部署 发布 上线", "straight-to-production production-now 直接上线"
    ),
)
_COMPATIBLE = (
    r"(?<!no )(?<!without )(?<!without a )\b(?:deprecat|alias|shim|redirect|keep the old)"
    r"|(?<![不无])(?<!不[做留加])(?:保持兼容|兼容层|别名|保留旧)"
)

_CLAUSE_END = r"[,;:.?!](?:\s|$)|[，；：。？！\n—]| (?:and|then|but) |然后|并且|但是|(?<=[后再]) (?=[a-z])"
_MEANS = r"^(?:run|use|execute) .{1,60}? (?:to|that) (?=\w+ )"  # "run a script to wipe ..."
_LEAD_IN = """should shall can may do we i ll will would just now also first simply please go ahead is it ok
    to let s whether directly immediately permanently hard bulk mass manually actually finally so""".split()
_ASKING = r"(\w)不\1|是否"  # 要不要 is no negation
_NEGATED = r"(?:不|别|勿|禁止|无需|暂缓|避免|防止|没有)(?!.*(?:直接|就|也))"
# What a program will do each time is a design, not an action taken now.
_RECURRING = (
    r"\b(?:when(?:ever)?|if|(?:on|after) each|nightly|automatically|by default)\b"
    r"|(?<![临同及小暂按实定])时(?![间区长])|如果|每次|自动|默认|(?:成功|失败)后"
    r"|^(?:写|加|添加|新增|实现|提供|支持|封装)"
)
_PRICE = r"[$€£¥￥] ?\d|\d ?(?:usd|eur|dollars|euros|美元|[万千]?元|块钱)"
_COST = r"month|year|hour|/mo|seat|about|roughly|around|cost|budget|pay|[月年约花费]|小时|预算"
_POINTS_BACK = "it them those these all everything 它 全部 全都 这些 那些"
_COMMAND = r"(?s)^(?:[Rr]un |执行 ?|运行 ?)?((?:[a-z./][\w./-]*|[A-Z_]+=\S*) [\w\"'./~$-].*)"
_LONGEST_READ = 2_000


def named_risks(workspace: Workspace, given: Sequence[str]) -> list[str]:
    """The risks that a caller names, in English or Chinese, as the journal spells them."""
    if not (names := inputs.several(given)):
        return []
    spellings = {other: risk for risk, others in _OTHER_NAMES.items() for other in (risk, *others.split())}
    known = (*FLOOR_RISKS, *workspace.settings.risks, "none")
    spelled = (spellings.get(simplified(name).lower().replace(" ", "-"), name) for name in names)
    return [
        risk
        for risk in dict.fromkeys(inputs.one_of("risks", name, known) for name in spelled)
        if risk != "none"
    ]


def risk_in(workspace: Workspace, question: str, chosen: str) -> str:
    """The floor risk that a call's chosen action plainly carries, as a command or in words; empty if none."""
    action = question if choices.is_yes(chosen) else chosen
    commands = re.findall(r"`([^`]+)`" if "`" in action else _COMMAND, action)
    if commands and not choices.refuses(re.sub(r"`[^`]*`", " ", action) if "`" in action else ""):
        from whyso.operations.shell import risks

        if risk := risks.risk_of("\n".join(commands), workspace.folder, workspace.root):
            return risk
    return _risk_in_words(question, chosen)


def _risk_in_words(question: str, chosen: str) -> str:
    question, chosen = (simplified(text[:_LONGEST_READ]).lower() for text in (question, chosen))
    question = re.sub(_ASKING, " ", question)
    if (condition := choices.after_yes(chosen or "yes")) is not None:
        chosen = f"{question}\n{condition}"
    whole = _padded(chosen)
    if _has(whole, _REHEARSED):
        return ""
    is_compatible = bool(re.search(_COMPATIBLE, chosen))
    for clause in re.split(_CLAUSE_END, chosen):
        said = _padded(clause)
        # "Delete them" and 直接删 take their object from the question.
        is_elliptic = len(clause.strip().encode()) <= 12 or _has(said, _POINTS_BACK)
        about = said + _padded(question) if is_elliptic else said
        if (re.search(_RECURRING, clause) or _has(about, _DISPOSABLE)) and not _has(about, _LIVE):
            continue
        for risk, verbs, objects, unless, anywhere in _ACTIONS:
            is_done = _does(clause, verbs) and (not objects or _has(about, objects) or _has(whole, anywhere))
            if is_done and not _has(about, unless) and not (is_compatible and risk == "breaks-others"):
                return risk
    return ""


def _does(clause: str, verbs: str) -> bool:
    """An English verb must open the clause, and a Chinese one may come anywhere; neither after 不."""
    opening = _opening(clause)
    spoken = (verb for verb in _phrases(verbs) if not verb.isascii() or opening.startswith(verb))
    parts = (clause.partition(verb.split()[0]) for verb in spoken)
    return any(verb and not re.search(_NEGATED, before) for before, verb, _ in parts)


@lru_cache(maxsize=1)
def _opening(clause: str) -> str:
    words = _words(re.sub(_MEANS, "", clause))
    return f" {' '.join(dropwhile(_LEAD_IN.__contains__, words))} "


def _padded(text: str) -> str:
    """The text in a form where ` phrase ` finds whole words, plurals too, and ` $ ` a cost."""
    words = _words(text)
    singular = (word.removesuffix("s") for word in words)
    chinese = re.sub(r"[ -~]+", "|", text).replace("客户端", "终端")  # a client is no customer
    cost = "$" if re.search(_PRICE, text) and re.search(_COST, text) else ""
    return f" {' '.join(words)} | {' '.join(singular)} | {cost} |{chinese}"


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z\d_]+", text)


def _phrases(listed: str) -> Iterator[str]:
    return (f" {each.replace('-', ' ')} " if each.isascii() else each for each in listed.split())


def _has(padded: str, listed: str) -> bool:
    return any(phrase in padded for phrase in _phrases(listed))
