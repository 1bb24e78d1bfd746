"""Run by memsearch's own Python: index a folder, and name the files that answer the questions on stdin."""

import asyncio
import json
import sys

from memsearch import MemSearch


async def answers(folder: str, model: str, questions: list[str]) -> list[list[str]]:
    memory = MemSearch([folder], embedding_provider="onnx", embedding_model=model, milvus_uri=f"{folder}.db")
    await memory.index()
    found = [await memory.search(question, top_k=30) for question in questions]
    memory.close()
    return [[hit["source"] for hit in hits] for hits in found]


if __name__ == "__main__":
    print(json.dumps(asyncio.run(answers(sys.argv[1], sys.argv[2], json.load(sys.stdin)))))
