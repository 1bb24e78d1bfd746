"""Export an embedding model that has only safetensors weights to a folder that `whyso semantic on` takes.

Needs torch, transformers and onnx, which whyso does not: run it from an environment of its own.

  python benchmarks/export_onnx.py NAME_OR_FOLDER TARGET_FOLDER
"""

import shutil
import sys
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from transformers import AutoModel


class TokenVectors(torch.nn.Module):
    def __init__(self, source: str) -> None:
        super().__init__()
        self.model = AutoModel.from_pretrained(source, dtype=torch.float32, attn_implementation="eager")

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=input_ids, attention_mask=attention_mask)[0]


def export(name: str, target: str) -> None:
    source = name if Path(name).is_dir() else snapshot_download(name)
    shutil.copytree(source, target, ignore=shutil.ignore_patterns("*.safetensors", ".*"), dirs_exist_ok=True)
    # Long and padded, so that tracing keeps the branches for masks and for local attention.
    tokens = torch.randint(10, 1000, (2, 200))
    mask = (torch.arange(200) < torch.tensor([[200], [150]])).long()
    inputs, output = ["input_ids", "attention_mask"], "last_hidden_state"
    torch.onnx.export(
        TokenVectors(source).eval(),
        (tokens, mask),
        str(Path(target, "model.onnx")),
        input_names=inputs,
        output_names=[output],
        dynamic_axes={each: {0: "batch", 1: "tokens"} for each in (*inputs, output)},
        opset_version=17,
        dynamo=False,
    )


if __name__ == "__main__":
    export(*sys.argv[1:])
