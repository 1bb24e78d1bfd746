"""Fetching a model from Hugging Face: the only use that whyso makes of the network."""

import os
import re

from whyso.base import layout
from whyso.base.errors import Parameter, RefusedError
from whyso.search.semantic import encoder


def fetch(name: str, revision: str | None) -> str:
    """The folder that holds the named model, downloaded unless it is already there. None is the newest."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub as hub

    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise RefusedError("{name} is neither a folder nor a model's name, such as owner/model.", name=name)
    folder = os.path.join(layout.user_cache(), "models", name.replace("/", "--"), *filter(None, [revision]))
    if encoder.graph_in(folder):
        return folder
    try:
        offered = hub.list_repo_files(name, revision=revision)
        graph = next((each for each in encoder.GRAPHS if each in offered), "")
        # The graph comes last, so that a folder with one is complete.
        wanted = [*encoder.COMPANIONS, f"{graph}_data", graph] if graph else []
        for each in filter(offered.__contains__, wanted):
            hub.hf_hub_download(name, each, revision=revision, local_dir=folder)
    except Exception as error:  # the hub's client passes on those of whichever HTTP library it uses
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise RefusedError(
            "Cannot download {name}: {cause} Check the name and the network, or give {model} a folder.",
            name=name,
            cause=cause,
            model=Parameter("model"),
        ) from error
    if not graph:
        raise RefusedError(
            "{name} offers no model.onnx. Give {model} another name, or a folder that has one.",
            name=name,
            model=Parameter("model"),
        )
    return folder
