"""Fetching a model from Hugging Face: the only use that whyso makes of the network."""

import os
import re

from whyso.base import layout
from whyso.base.errors import RefusedError
from whyso.search.semantic import encoder


def fetch(name: str) -> str:
    """The folder that holds the named model, downloaded unless it is already there."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub as hub

    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise RefusedError(f"{name} is neither a folder nor a model's name, such as owner/model.")
    folder = os.path.join(layout.user_cache(), "models", name.replace("/", "--"))
    if encoder.graph_in(folder):
        return folder
    try:
        offered = hub.list_repo_files(name)
        graph = next((each for each in encoder.GRAPHS if each in offered), "")
        # The graph comes last, so that a folder with one is complete.
        wanted = [*encoder.COMPANIONS, f"{graph}_data", graph] if graph else []
        for each in filter(offered.__contains__, wanted):
            hub.hf_hub_download(name, each, local_dir=folder)
    except Exception as error:  # the hub's client passes on those of whichever HTTP library it uses
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise RefusedError(
            f"Cannot download {name}: {cause} Check the name and the network, or give --model a folder."
        ) from error
    if not graph:
        raise RefusedError(
            f"{name} offers no model.onnx. Give --model another name, or a folder that has one."
        )
    return folder
