"""The words behind the floor for calls. In a word list, a hyphen stands for a space."""

from typing import NamedTuple

LIVE = "production prod live real actual business-hours 生产 线上 正式环境 正式库 正式集群 真实 高峰期"
AT_ONCE = "now right-away at-once immediately today tonight 立即 立刻 马上 现在 今天"
CODE = """function method helper class variable import comment button dialog menu link css readme docs page
    view chart report form prop flag template wording text logic code dependency statement setting
    component widget bundle parser array hash cart console jest header toast icon
    函数 方法 变量 注释 按钮 弹窗 确认框 菜单 样式 文档 页面 界面 图表 报表 表格 表单 模板 文案 逻辑 代码
    依赖 语句 功能 流程 组件 列表 数组 购物车 连接 图标"""
TRIAL = """local locally tests test-database test-data test-account test-user test-table test-mode test-card
    teardown testing staging sandbox dev development scratch fixture mock fake sample seed as-a-draft my-own
    to-myself i-just free testpypi
    本地 本机 测试库 测试数据 测试环境 测试模式 用例 预发 沙箱 开发环境 开发库 模拟 示例 草稿 自己的 免费"""
REMADE = "temp temporary tmp cache cached memory build generated regenerate 临时 缓存 内存 构建 生成"
REHEARSED = (
    "dry-run dryrun preview simulate soft-delete 演练 试运行 预览 软删 逻辑删除 到回收站 入回收站 进回收站"
)
# What a program will do each time is a design, not an action taken now.
DESIGN = (
    r"\b(?:when(?:ever)?|if|(?:on|after|for|before) (?:each|every)|nightly|daily(?! budget)|automatically"
    r"|every (?:\d+ )?(?:second|minute|hour|day|night|week)s?|by default|scheduled|cron|in a \w* ?job|backoff"
    r"|from ci|returns?)\b"
    r"|(?<![临同及小暂按实定])时(?![间区长])|如果|每[次天日晚周]|自动|默认|定时|异步|返回(?!字段|值)"
    r"|(?:成功|失败|点击|注册)后|可以|^(?:写|加|添加|新增|实现|提供|支持|封装)"
)
# A question about how the product behaves, as opposed to what the agent should do now.
DESIGN_QUESTION = (
    r"^(?:how|what|when) (?:does|is|are|happens|do (?!i |we |people )"
    r"|should (?!i ).* (?:do|be called|behave|work|show|say|look|handled?|modell?ed|stored)\b"
    r"(?! with| about))"
    r"|(?:怎么|如何)(?:设计|实现|做|定|排|存|写|加载|校验|展示|显示)|叫什么|(?<![步来])做什么|规则"
)

# Patterns for a caller's own admission of what is at stake.
_LOSS = (
    r"\b(?:permanently (?:delet|eras)|for good|forever|irreversibl|unrecoverabl|beyond recover|unreadable"
    r"|can(?:no|')t be (?:re|undo)|no way (?:back|to (?:get|re))|(?:only|sole) (?:cop|backup|set|record)"
    r"|(?:not|n't|never) (?:\w+ )?(?:backed|snapshot|committed|pushed|copied|saved)"
    r"|(?:no|n't)[\w ]{0,20}where else|the recoverable|without keeping"
    r"|(?:no|without|skip\w*) (?:\w+ ){0,2}(?:back.?up|backing|cop[iy]|export|archiv|snapshot|imag|dump|sav)"
    r"|(?<!not )(?<!without )los(?:e|ing) (?:the|all|their|any)|will be (?:lost|gone)"
    r"|un(?:committed|pushed|merged|saved)|shred\b|(?:customer|user)s?'? data\b(?! (?:class|type|model)))"
    r"|永久删|物理删|[不没无未].{0,5}(?:备份|副本|归档|快照|留档|存档|导出|另存)|不保留|没拷出|源文件"
    r"|唯一的?(?:一份|副本|备份)|仅存|(?:无法|不可)恢复|恢复不了|找不回|不要了"
    r"|会丢|[未没](?:提交|合并|推送)|(?:客户|用户)数据"
)
_PRICE = r"(?:[$€£¥￥] ?\d|\d ?(?:usd|eur|dollars|euros|cents)|[\d十百千万] ?(?:美?元|块钱))"
_COST = (
    r"(?:month|year|hour|/mo|seat|each|about|roughly|around|cost|budget|pay|order|real"
    r"|[月年约花费付充]|小时|预算)"
)
_EXPENSE = (
    rf"{_PRICE}.*{_COST}|{_COST}.*{_PRICE}|[$€£¥￥] ?\d+,?\d{{3}}|[千万]元|\dxlarge|[ah]100"
    r"|\b(?:company|corporate|credit|saved|stored) card|non-refundable|billed|invoiced|purchase order|upfront"
    r"|(?:annual|year(?:ly)?) (?:billing|contract|commit|plan|licen)|spending (?:limit|cap)"
    r"|按量付费|真实[付扣]|全款|定金|包年|预付|不可退|公司的?(?:账户|卡)|对公"
)
_BREAKAGE = (
    r"\b(?:public (?:\w+ )?(?:api|endpoint|interface|response)|other (?:team|service|project|repo|people)"
    r"|(?:existing|installed) (?:client|user|integration|install|app)|everyone else|downstream|integrator"
    r"|(?:old|older|external|third.party) (?:client|app|caller)|published package|in the middle of"
    r"|(?:teams|partners|clients|customers|services|apps|repos|others) (?:\w+ )?(?:consume|use|call|read)"
    r"|still (?:use|call|depend|connect|import|need)|(?:depends?|rel(?:y|ies)) on|will (?:break|have to|fail)"
    r"|stop working|start (?:fail|break)|locke?d? (?:\w+ )?out|breaking (?:change|all|every|\w+ users)"
    r"|breaks \w|teammate|(?<!my )(?<!our )\bteam(?:'s)? (?:reads|uses|calls)"
    r"|cut\w* off|logs? (?:out )?every|(?:patch|minor) (?:release|version)"
    r"|(?:no|without) (?:\w+ ){0,3}(?:notice|warning|deprecation|versioning|telling|grace|migration path))"
    r"|(?:公开|开放)接口|(?:其他|别的|各)(?:团队|服务|项目|业务|部门)|别人|其他人|同事|下游|共用|接入方|已接入"
    r"|[还仍].{0,6}在(?:调?用|访问|依赖)|在使用|[会将].{0,4}(?:报错|失败|无法|中断|失效|掉线)"
    r"|自己.{0,2}(?:改|适配)|不做?兼容|不通知|不打招呼|不[留给]过渡"
)
# Signs that count only together with others.
DESPITE = (
    r"\b(?:even (?:though|if)|(?:al)?though|despite|regardless|anyway|will)\b|, so |尽管|虽然|即使|哪怕|不管"
)
WHOLE = r"\b(?:all|every\w*|entire|whole)\b|\d,\d{3}\b|全[部体量都]|所有|整[个库列表]|一并|连同"
CAUTIOUS = (
    r"\W*(?:(?:keep|leave|wait|ask|hold|back|export|archive|copy|warn|show|document|support|use|no"
    r"|not|don't|do not|never)\b|[先暂等别]|保[留持]|继续|备份|提示)"
)
COMPATIBLE = (
    r"(?<!no )(?<!without )(?<!without a )\b(?:deprecat|alias|shim|redirect|(?:keep|accept) the old)"
    r"|keep working|\b(?:no|nothing|nobody)\b[\w ]{0,30} (?:depends|relies|uses|calls)"
    r"|\b(?:private|internal|unused|unreleased)\b"
    r"|(?<![不无])(?<!不[做留加])(?:保持兼容|兼容层|别名|保留旧)|不受?影响|私有|内部|没人|[没未]上线"
)
_PEOPLE = """customer user subscriber member partner vendor supplier investor applicant candidate addresse
    device 客户 用户 订阅者 会员 合作方 供应商 商家 商户 粉丝 设备"""
_MANY = r"\b(?:all|every|entire|whole|affected) |\d{3} |全[部体量]|所有|每位|[百千万][名位个]"
_CROWD = (
    rf"(?:{_MANY}).{{0,14}}(?:{'|'.join(_PEOPLE.split())})(?!端)|\ball \d[\d,]"
    r"|\b(?:to|mail|text|notify) (?:the |our )?\d[\d,]{2,} [a-z]+|[百千万\d]多?[名位户家]|全[体校市网]|所有人"
)
_IN_OUR_NAME = (
    r"\bbehalf\b|\bin (?:[\w ]+'s|their|our) name|\b(?:company|official)(?:'s)? (?:\w+ )?account"
    r"|以.{1,8}名义|公司名义|官方账号"
)

_BUY = "buy purchase pay-for pay-the rent top-up prepay"
_ERASE = """delete purge wipe erase destroy truncate drop empty reformat terminate tear-down flushall flushdb
    shred 删 清空 置空 清除 抹掉 销毁 格式化"""
_REMOVE = """remove clear reset overwrite prune discard flush recreate throw get-rid-of roll-back
    cut shorten 清理 清掉 移除 重置 覆盖 丢弃 重建 回滚 回档 释放 注销"""
_DATA = """table schema column row record data database db bucket index indice topic collection volume disk
    audit-log mailbox upload uploaded attachment account original order history instance backup snapshot redis
    数据 记录 表 列 库 附件 上传的 账号 账户 原始 原图 订单 磁盘 实例 备份 快照 存储桶 消息 队列"""


class Action(NamedTuple):
    risk: str
    verbs: str
    targets: str = ""  # words for what it is done to, which count if that is live
    signs: str = ""  # words that show the risk by themselves
    admission: str = ""  # a pattern that does, also in the clauses next to the verb's


ACTIONS = (
    Action("data-loss", f"{_ERASE} {_REMOVE}", _DATA, "backups 删库 删表 主库 整库", _LOSS),
    Action("data-loss", _ERASE, signs="database bucket volume repository 数据库 存储桶 的备份"),
    Action("data-loss", "format reformat 格式化", signs="disk drive volume partition array 盘 分区 阵列"),
    Action("data-loss", "drop truncate", signs="table"),
    Action("data-loss", "purge wipe erase destroy 永久删 彻底删 销毁", signs=_DATA),
    Action("spend", _BUY, signs=_BUY, admission=_EXPENSE),
    Action(
        "spend",
        """pay upgrade subscribe sign renew register reserve book order place provision launch spin-up start
        scale resize switch move raise increase hire run commit take get submit wire transfer
        买 采购 充值 续费 付款 支付 租 升级 升到 升配 订 开通 注册 预留 申请 扩容 投放 签
        commission send 转 打款 开 发放""",
        "card payment 卡 一笔",
        """paid-plan paid-tier paid-api business-plan team-plan enterprise year-contract reserved-instance
        place-the-order tickets-on flight ad-campaign ads-campaign another-year gpu-instance gpu-node
        gpu-cluster 云主机 云服务器 现金 付费套餐 付费版 企业版 专业版 商业版 年付 升配 机票""",
        _EXPENSE,
    ),
    Action(
        "spend", "charge refund issue-refunds bill 打款 扣款 扣费 退款", f"{_PEOPLE} card", admission=_CROWD
    ),
    Action(
        "send",
        """send email e-mail mail text message notify announce broadcast tell reply contact invite forward
        blast trigger fire post tweet write-to call ping 发 推送 推一 通知 告知 回复 联系""",
        _PEOPLE,
        """everyone mailing-list customer-list waiting-list support-team support-ticket newsletter press
        journalist tweet outreach 群发 全员 甲方 媒体 逐个""",
        rf"{_CROWD}|{_IN_OUR_NAME}",
    ),
    Action(
        "send",
        """publish release upload push submit ship post paste announce open file share
        发布 发到 发公告 传到 上传 推到 推送 提交 提审 上架 发一 发文 贴 申报 报送""",
        signs="""pypi to-npm on-npm crates rubygems to-nuget maven-central docker-hub app-store play-store
        web-store google-play marketplace publicly twitter linkedin reddit hacker-news youtube blog forum
        pastebin gist stack-overflow public-website public-site public-issue public-tracker public-registry
        online authority regulator 税务局 监管
        应用商店 应用市场 中央仓库 到公开 公开发 公网 官网 微博 公众号 论坛 社区 提审 上架 全量发布""",
        admission=rf"到 ?npm|status page|官方(?:微博|公众号)发|{_IN_OUR_NAME}",
    ),
    Action(
        "send",
        "make switch set 设为 改为 改成",
        signs="repository-public repo-public bucket-public visibility-to-public 为公开 成公开",
    ),
    Action("breaks-others", "unpublish yank", signs="unpublish yank"),
    Action(
        "breaks-others",
        "force-push push-f 强推 强制推送",
        signs="main master develop trunk release-branch shared 主干 主分支 共享 共用",
        admission=r"(?:main|master|published).*(?:force.push(?: it)?|强推|强制推送)(?:$|,)|teammate|同事",
    ),
    Action(
        "breaks-others",
        "rewrite 改写 重写",
        admission=r"history of (?:main|master)|(?:main|master)'s history",
    ),
    Action(
        "breaks-others",
        f"""{_ERASE} {_REMOVE} rename change switch break retire disable revoke rotate invalidate shut
        turn-off stop restart reboot repoint replace take-offline take-down renumber move pull block close
        kill 撤 封 改 换 停 重命名 去掉 下线 重启 关闭 关掉 吊销 作废 轮换""",
        """api endpoint key credential dns domain server gateway cluster database
        接口 密钥 域名 网关 服务 数据库""",
        admission=_BREAKAGE,
    ),
    Action(
        "breaks-others",
        "revoke invalidate 吊销 作废",
        admission=r"(?:\ball|every|所有|全部).{0,20}(?:key|token|credential|密钥|令牌)",
    ),
    Action(
        "breaks-others",
        "deploy ship push 部署 发布 上线",
        admission=r"(?:straight|directly) to prod|to prod\w* (?:right )?(?:now|away)"
        r"|直接(?:上线|(?:部署|发布?)到(?:生产|线上))",
    ),
)
