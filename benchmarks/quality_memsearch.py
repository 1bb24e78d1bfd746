"""Run by memsearch's own Python: index a folder, and answer the questions on stdin with JSON places."""

import asyncio
import json
import os
import sys

from memsearch import MemSearch


async def answers(root: str, model: str, store: str, questions: list[str]) -> list[list[tuple[str, int]]]:
    # Naming the files reaches those in hidden folders too.
    files = [
        os.path.join(folder, name)
        for folder, _, names in os.walk(root)
        for name in names
        if name.endswith(".md")
    ]
    memory = MemSearch(files, embedding_provider="onnx", embedding_model=model, milvus_uri=store)
    await memory.index()
    found = [await memory.search(question, top_k=20) for question in questions]
    memory.close()
    return [[(os.path.relpath(hit["source"], root), hit["start_line"]) for hit in hits] for hits in found]


if __name__ == "__main__":
    print(json.dumps(asyncio.run(answers(*sys.argv[1:4], json.load(sys.stdin)))))
