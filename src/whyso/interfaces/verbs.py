"""The commands, and where each lives. A module is imported only when its command runs."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from whyso.interfaces.command import Parser

COMMANDS = {
    "record": "judge a call that the spec left open, and append it to the journal",
    "recall": "search for the decision in force",
    "list": "browse entries, newest first",
    "show": "show one entry with its chain",
    "why": "show the decisions behind a file or a line",
    "review": "work through open escalations and assumptions",
    "confirm": "approve assumptions as they stand",
    "revise": "replace a decision with another",
    "answer": "rule on an escalation",
    "retract": "withdraw a wrong entry; what it replaced is in force again",
    "outcome": "add the result that a decision had",
    "annotate": "add cues, ruled-out options, links or a pin to an entry",
    "note": "append a conclusion to today's log",
    "wrap": "make the end-of-task judgment",
    "backfill": "draft daily entries from transcripts",
    "accept": "enter drafts in the reviewed log",
    "dismiss": "set drafts aside",
    "promote": "list candidates for long-term memory, or promote one",
    "session": "keep the session summary",
    "resume": "say what was done, why, and what is next",
    "handoff": "list what a branch or period added, and what governs its files",
    "check": "verify the records, for CI and pre-commit",
    "merge": "fold in staged entries and mend conflicts",
    "restore": "put back entries that git or an editor destroyed",
    "redact": "remove leaked secrets from the records",
    "init": "set up agent hosts and git",
    "doctor": "test the set-up",
    "semantic": "turn search by meaning on or off",
    "serve": "open the review page",
    "mcp": "run the MCP server on stdin and stdout",
    "hook": "answer an agent host's hook",
    "completion": "print a shell completion script",
}
_OTHER_INTERFACES = {"serve": "web.command", "mcp": "mcp.command", "hook": "hooks.command"}


def module_of(verb: str) -> "ModuleType":
    name = f"whyso.interfaces.{_OTHER_INTERFACES.get(verb, f'cli.{verb}')}"
    __import__(name)
    return sys.modules[name]


def parser_of(verb: str) -> "Parser":
    from whyso.interfaces.command import Parser

    module = module_of(verb)
    parser = Parser(prog=f"whyso {verb}", description=module.__doc__)
    if hasattr(module, "arguments"):
        module.arguments(parser)
    return parser
