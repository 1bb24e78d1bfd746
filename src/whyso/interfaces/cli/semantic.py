"""Search by meaning as well as by words, so that paraphrases and questions in another language work.

It needs the extra `whyso[semantic]`. `on` downloads a model once, holds for all your projects, and embeds
this one; stop it at any time, and run it again to go on. Hooks always search by words.

examples:
  whyso semantic on
  whyso semantic on --model ~/models/my-embedder
  whyso semantic status
"""

from whyso.base.errors import Parameter, UsageError
from whyso.base.messages import tr
from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.lookup import semantic
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("action", nargs="?", default="status", choices=("on", "off", "status"))
    parser.add_argument(
        "--model",
        default="",
        metavar="NAME|FOLDER",
        help=f"on Hugging Face, or a folder with model.onnx (default {semantic.DEFAULT_MODEL})",
    )


def run(workspace: Workspace, options: Options) -> Reply:
    action, model = options["action"], options["model"]
    if model and action != "on":
        raise UsageError("{model} goes with `whyso semantic on`.", model=Parameter("model"))
    if action == "on":
        status = semantic.turn_on(workspace, model)
    else:
        status = semantic.turn_off(workspace) if action == "off" else semantic.status(workspace)
    return Reply(status._asdict(), _described(status))


def _described(status: semantic.SemanticStatus) -> str:
    if not status.on:
        return tr("Search by meaning is off. `whyso semantic on` turns it on.")
    lines = [
        tr("Search by meaning is on, with {model}.", model=status.model),
        tr(
            "{done:,} of this project's {total:,} entries are embedded.",
            done=status.embedded,
            total=status.entries,
        ),
    ]
    if status.embedded < status.entries:
        lines.append(tr("`whyso semantic on` embeds the rest."))
    return "\n".join(lines)
