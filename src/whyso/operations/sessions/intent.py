"""A session's intent: checking one that is given, and guessing one from a first prompt."""

from whyso.base.errors import Parameter, UsageError
from whyso.formats.session.summary_table import INTENTS

_SPELLINGS = {
    "dev": "开发 開發",
    "fix": "修复 修復",
    "analyze": "分析",
    "audit": "审查 審查 审计 審計",
    "self-fix": "自修复 自修復",
    "chat": "聊天 闲聊 閒聊 问答 問答",
    "resume": "恢复 恢復 继续 繼續",
    "other": "其他 其它",
}
_CHINESE_NAMES = {word: name for name, words in _SPELLINGS.items() for word in words.split()}
_RESUMES = ("continue", "resume", "where were we", "pick up", "carry on", "继续", "繼續", "接着", "恢复上次")
_REQUESTS = ("can you", "could you", "would you", "please", "请", "帮", "能不能", "能否")
_QUESTIONS = (
    *("what", "why", "how", "when", "where", "who", "which", "is ", "are ", "does ", "did ", "should "),
    *("为什么", "為什麼", "怎么", "如何", "什么", "是否"),
)
_ARTICLES = (" the", " a", " an", " this", " that", " my", " our")
_ENGLISH = {
    "fix": "fix fixing repair debug resolve patch",
    "audit": "audit review",
    "analyze": "analyze analyse analysis investigate compare evaluate assess research diagnose profile",
    "dev": "add implement build create write make refactor rename remove delete update upgrade migrate change"
    " replace move support optimize optimise port extract convert bump set install",
    "chat": "explain describe tell hi hello hey thanks",
    "symptom": "bug bugs error errors crash crashes broken fails failing failed exception"
    " regression traceback",
}
_CHINESE = {
    "fix": "修复 修復 修正 修一 修好 解决 调试",
    "audit": "审查 審查 审计 审核 评审 走查",
    "analyze": "分析 排查 调研 研究 对比 比较 评估 诊断",
    "dev": "实现 實現 添加 新增 增加 开发 開發 创建 新建 重构 修改 改成 改为 删除"
    " 升级 迁移 支持 优化 更新 加一 加个 写",
    "chat": "解释 介绍 你好 谢谢",
    "symptom": "报错 错误 崩溃 异常 失败 失效 不工作",
}


def checked(intent: str) -> str:
    """An intent as the format spells it."""
    names = [
        _CHINESE_NAMES.get(name.strip(), name.strip())
        for name in intent.lower().replace("＋", "+").split("+")
    ]
    if names != ["unspecified"] and not set(names) <= set(INTENTS):
        raise UsageError(
            "{intent} must be one of {intents}, or several joined by +.",
            intent=Parameter("intent"),
            intents=", ".join(INTENTS),
        )
    return "+".join(dict.fromkeys(names))


def guess_intent(prompt: str) -> str:
    """The likeliest intent of an English or Chinese prompt: that of the first verb which shows one."""
    text = prompt[:1000].strip().lower()
    spaced = " " + "".join(each if each.isascii() and each.isalnum() else " " for each in text) + " "
    places = [(spaced.find(f" {word} "), name) for name, words in _ENGLISH.items() for word in words.split()]
    places += [(text.find(word), name) for name, words in _CHINESE.items() for word in words.split()]
    # After an article, a word such as "build" is a noun.
    nouns = [(at, name) for at, name in places if name == "dev" and spaced.endswith(_ARTICLES, 0, at)]
    found = [name for at, name in sorted(places) if at >= 0 and (at, name) not in nouns]
    verbs = [name for name in found if name != "symptom"]
    if text.removeprefix("please ").removeprefix("let's ").removeprefix("请").startswith(_RESUMES):
        return "resume"
    is_question = text.startswith(_QUESTIONS) or text.endswith(("?", "？", "吗", "呢"))
    if is_question and not text.startswith(_REQUESTS):
        return "analyze" if {"symptom", "analyze"} & set(found) else "chat"
    return next(iter(verbs), "fix" if found else "other")
