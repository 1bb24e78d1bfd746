"""A sentence-embedding model on onnxruntime, laid out as Sentence Transformers lays it out."""

import json
import os
import zlib
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whyso.base.errors import RefusedError

Vector = NDArray[np.float32]

GRAPHS = ("onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_POOLING, _PROMPTS = "1_Pooling/config.json", "config_sentence_transformers.json"
COMPANIONS = _TOKENIZER, _POOLING, _PROMPTS
_MOST_TOKENS = 512


class Encoder:
    def __init__(self, folder: str, graph: str) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read as the library loads
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        # Spinning threads would take the cores from the rest of the search.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer = tokenizers.Tokenizer.from_file(os.path.join(folder, _TOKENIZER)).compile()
        self._truncation = tokenizers.Truncation(_MOST_TOKENS)
        self._pools_first_token = _settings(folder, _POOLING).get("pooling_mode_cls_token")
        self._prompts = _settings(folder, _PROMPTS).get("prompts") or {}
        self.size = len(self.question("Why?"))

    def question(self, text: str) -> Vector:
        return self._encode(self._prompts.get("query", "") + text)

    def passage(self, text: str) -> Vector:
        return self._encode((self._prompts.get("document") or self._prompts.get("passage", "")) + text)

    def _encode(self, text: str) -> Vector:
        """One text at a time: on a CPU a batch gains nothing, and its padding costs."""
        encoded = self._tokenizer.encode(text, padding=None, truncation=self._truncation)
        ids = np.array([encoded.ids], np.int64)
        if not ids.size:
            return np.zeros(self.size, np.float32)
        ones = np.ones_like(ids)
        offered = {"input_ids": ids, "attention_mask": ones, "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: offered[name] for name in self._inputs})[0][0]
        if output.ndim == 2:
            output = output[0] if self._pools_first_token else output.mean(axis=0)
        return np.asarray(output / (np.linalg.norm(output) or 1), np.float32)


def graph_in(folder: str) -> str:
    return next(filter(os.path.isfile, (os.path.join(folder, name) for name in GRAPHS)), "")


def key_of(folder: str) -> str:
    """Differs when the model in `folder` does, and with it the vectors."""
    graph = graph_in(folder)
    if not graph or not os.path.isfile(os.path.join(folder, _TOKENIZER)):
        raise RefusedError(
            "{folder} does not hold a model: it needs model.onnx and tokenizer.json.", folder=folder
        )
    status = os.stat(graph)
    return f"{zlib.crc32(os.fsencode(f'{graph} {status.st_size} {status.st_mtime_ns}')):08x}"


@lru_cache(maxsize=1)
def load(folder: str, key: str) -> Encoder:
    """`key` is from `key_of`, so that a running server notices another model in the same place."""
    try:
        return Encoder(folder, graph_in(folder))
    except ImportError:
        raise
    except Exception as error:  # onnxruntime's own errors share no base class
        cause = str(error).partition("\n")[0][:200]
        raise RefusedError(
            "The model in {folder} does not work as an embedding model: {cause}", folder=folder, cause=cause
        ) from error


def _settings(folder: str, name: str) -> dict[str, Any]:
    if not os.path.isfile(path := os.path.join(folder, name)):
        return {}
    with open(path, "rb") as file:
        return dict(json.load(file))
