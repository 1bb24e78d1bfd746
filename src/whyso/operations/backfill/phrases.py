"""The wording that marks a conclusion, or the lack of one. It is in lower case and Simplified Chinese."""

import re

_SUBJECT = r"(?:i|we)(?:'ve| have)?(?: also| just| therefore| then| now)? "
_CHANGED = (
    "added|changed|fixed|replaced|removed|dropped|moved|migrated|upgraded|downgraded|merged|split|rewrote"
    "|refactored|implemented|introduced|enabled|disabled|raised|lowered|increased|reduced|pinned|renamed"
    "|extracted|configured|updated|wrapped|capped|created|built|made|set|resolved|deleted|bumped|converted"
    "|rewritten|wrote|put|cut|froze|swapped|turned (?:on|off)"
)
_ONLY_LOOKED = "looked|checked|tried|searched|opened|started|noticed|reviewed|asked|inspected|listed|need"


class Wording:
    def __init__(self, english: str, chinese: str) -> None:
        self._english = re.compile(rf"(?<![a-z])(?:{english})(?![a-z])")
        self._chinese = re.compile(chinese)

    def is_in(self, sentence: str) -> bool:
        return bool(self._english.search(sentence) or self._chinese.search(sentence))


# What the user says.
USERS_DECISION = Wording(
    r"let's (?:use|go with|stick|switch|keep|drop|stay|adopt|standardi[sz]e)|that's final|final decision"
    r"|we(?:'ve| have)? (?:decided|agreed|chose)|^go with|^decision(?=:)"
    r"|we(?:'ll| will|'re| are) (?:use|go(?:ing)? with|keep|stay|stick|drop)\w*",
    "就用|就按|就这么定|就定|定了[，,：:]|我们决定|^决定|拍板|敲定|统一(?:用|使用|改)|确定用",
)
RULE = Wording(
    r"from now on|going forward|in (?:the )?future(?=,)|^(?:please )?(?:always|never(?! mind))|don't ever"
    r"|^remember(?=[:,]| to| that)|(?:must|should) (?:always|never)|^(?:new )?rule(?=:)"
    r"|^(?:don't|do not) .{1,80} (?:again|any ?more|in this (?:repo|project))",
    "(?:以后|今后|往后|从现在起).{0,30}(?:都|要|别|不|必须|统一|先|只)|一律|^记住|禁止|严禁|永远不要",
)
CHOICE = Wording(
    r"(?:or|vs)(?=.*\?)|^which|should (?:we|i)|do we (?:do|need|want|use|keep)|^(?:choose|pick|decide)",
    "还是|[用选]哪|[选用]什么|[定设]多|要不要|怎么[定选]|选型",
)
TROUBLE = Wording(
    r"fail\w*|error\w*|bug\w*|broken?|crash\w*|slow\w*|wrong|leak\w*|flaky|fix|debug|investigate|missing"
    r"|^why (?:is|are|does|did)|time[sd]? ?outs?|hangs?|drops?|not|[a-z]+n't|keeps|sometimes|\d{3}s?",
    "为什么|为啥|怎么回事|报错|失败|不[对了到行生]|异常|崩|慢|卡|超时|丢|漏|乱码|没反应|偶尔|总是|修|排查|查[一下]",
)
# Requests whose answer is no fact about the project, and changes too small to log.
NO_TASK = Wording(
    r"^(?:please |can you )?(?:translate|explain|summari[sz]e|proofread|tell me a)|haiku|poem|joke|a story"
    r"|^what(?:'s| is| are) (?:the difference|an?)|^what does|^how does|^remind me|typos?|whitespace"
    r"|what (?:did|have) we (?:decide|do|choose)|why did we|^(?:please )?(?:commit|push)|^who|^where is",
    "翻译|笑话|写一?首|故事|什么是|是什么意思|是干[嘛什]|有什么区别|解释|润色|错别字|怎么定的|总结一?下|^提交",
)

# What the agent says.
GO_AHEAD = Wording(
    r"proceed|continue|go ahead|ready to|(?:shall|should|may) i (?:start|begin|commit|push|run)|what next",
    "继续|开始(?:执行|实施|吗)|提交吗|下一步|接下来",
)
DECISION = Wording(
    rf"(?:^|{_SUBJECT})(?:decided|chose|chosen|picked|opted|settled on|went with|switched|agreed (?:to|on))"
    r"|(?:^|(?:we|i)(?:'ll| will|'re| are|'m| am) )"
    r"(?:go(?:ing)? with|stick(?:ing)? (?:with|to)|stay(?:ing)? (?:on|with)|dropping|keeping)"
    r"|we(?:'ll| will) (?:use|keep|adopt|drop|not)|we won't|^(?:final )?(?:decision|conclusion)(?=:| is)"
    r"|the decision is|ruled out|(?:was|is) rejected|not (?:viable|an option)|won't work",
    "(?<![再来你能])决定(?!了.{0,12}的)|结论[:：是]|最[终后](?:采用|方案|定|用|选[了用择])|敲定|定[为在]|定下来|改用"
    "|不再(?:使?用|支持)|弃用|选定|不可行|[走行]不通|排除了|放弃了?.{1,20}(?:方案|改)|^(?:我们|统一)?(?:采用|选用)"
    "|我们?选择?了",
)
CAUSE = Wording(
    r"root cause|turn(?:s|ed) out|(?:cause|culprit|problem|issue|bug) (?:is|was)|caused by|^found (?:it|the)"
    r"|(?:came|comes|stems) from|(?:fail|happen|br[eo]a?k)\w* because|down to (?:an?|the)",
    "根因|原因(?:是|在于|找到)|问题(?:出在|在于)|查清|查明|定位到|是因为|是.{2,40}(?:导致|引起|造成)",
)
FACT = Wording(rf"(?:^|{_SUBJECT})(?:confirmed|verified)", "已经?确认|确认[了过]|经确认|[，,]确认|实测|核实")
CHANGE = Wording(
    rf"(?:^|and |been )(?:{_CHANGED})|{_SUBJECT}(?!{_ONLY_LOOKED})(?:{_CHANGED}|[a-z]+ed)"
    r"|now [a-z]+s|(?:is|are) now",
    "已经?(?:全部|都)?(?:把|将|修复|改|迁移|切换|启用|实现|添加|新增|加|升级|替换|重构|移除|合并|拆|解决|配置)"
    "|(?:改|换|合并|拆分?)[成为]|新增|(?:加|加上|修复|实现|补|套|引入|封装)了|去掉|现在(?:会|先|都|只|改)"
    "|[把给].{1,30}[^，。]了",
)
DONE = Wording(
    r"^(?:all )?(?:done|fixed|finished|implemented|completed?)(?=[.!:,]|$| —| -)",
    "^.{0,6}(?:完成|搞定|修好|改好|已修复|已解决)了?(?=[。！!：:，,]|$)",
)
PROOF = Wording(
    r"pass(?:es|ed|ing)?|green|verified|confirmed|tested|checked (?:in|on|with|it)|succeeds|works|no longer"
    r"|regression test|down to \d+|from [\d.]+ ?\w* to [\d.]+|(?:with|and) no \w+",
    "通过|验证|正常|无误|不再出现|(?:降|升|提|缩短|减少)[至到]|全绿|测过|测试了|对上了",
)
REASON = Wording(
    r"because|since|so that|instead|rather than|to avoid|otherwise|due to|the reason|(?<=, )(?:so|as)",
    "因为|由于|理由|原因|所以|为了|避免|否则|而不是|导致",
)
NEXT = Wording(r"^next|^todo|follow-up|^revisit|still (?:need|have) to|remains to", "下一步|后续|接下来|待办")
AGREEMENT = Wording(
    r"understood|got it|will do|noted|ok(?:ay)?|agreed|sure|done|makes sense|i'll|i will",
    "^好|明白|收到|记住|记下|了解|没问题|同意",
)

# A sentence that guesses, supposes, advises, denies or announces work states no conclusion.
UNSETTLED = Wording(
    r"might|may|maybe|perhaps|possibly|probably|likely|could|(?:i|we|it)(?: would|'d)|seems?|suspect|guess"
    r"|suggest|recommend|^(?:if|once|whether|assuming|suppose|for example)|not sure|unsure|not yet|let me"
    r"|(?:haven't|hasn't|not|never) (?:yet |been )?(?:decided|chosen|found|confirmed|settled)|i think|i tried"
    r"|(?:i'll|i will|going to|need to) (?:start|look|check|try|find|see|investigate|dig)"
    r"|looking (?:for|into)",
    "可能|也许|或许|大概|估计|怀疑|猜|似乎|好像|建议|可以考虑|^如果|^假如|^比如|^例如|要不要|是否"
    "|[还尚暂](?:没|未|不)|待定|不确定|我先|让我|正在|(?<!测)试了|试试|稍后|再说|暂时",
)
# A reply that weighs the options leaves the choice to the user.
LEFT_OPEN = Wording(
    r"depends|either|both|options?|pros|trade-?offs?|up to you|your call|whereas|while|let me know",
    "取决于|都可以|都行|各有|看你|两种|两个方案|好处|优点|等你",
)
DEAD_END = Wording(
    r"still (?:fails?|failing|crash\w*|broken|happens|hangs|red|see|not|doesn't|times out|flaky|wrong|slow)"
    r"|(?:didn't|did not|doesn't|does not) (?:help|work|fix)|no (?:luck|difference|explanation|idea|effect)"
    r"|(?:couldn't|could not|can't|cannot|unable to) (?:find|reproduce|tell|fix|figure|get|verify)|so far"
    r"|(?:i|and) (?:have )?reverted|rolled (?:it )?back|same (?:\w+ )?(?:error|failure|result)|out of ideas"
    r"|(?:haven't|not) (?:yet )?(?:found|verified|tested|decided)|untested|persists|inconclusive",
    "还是(?:不行|失败|报错|在|会|有|没|不|很)|仍然?(?:失败|报错|存在|不|会|有)|依然|依旧"
    "|没有?(?:效果|头绪|找到|变化)"
    "|没用[，。]$|未找到|(?:定位|找|查)不[到出]原|定位不到|已经?回滚|无法复现|复现不了|没能|[未没]解决|还剩"
    "|还没有?(?:验证|测|定|决定)|再观察",
)
# What `whyso wrap` and `whyso note` print once the task has its entry.
LOGGED = re.compile(r"(?:Logged|Noted): \S+(?: at \S+)?:\d|已记录：\S+:\d")
