"""Search by meaning, on a tiny generated model that gives the words of one concept the same vector."""

import json
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from whyso import Project, RefusedError
from whyso.operations.lookup import semantic
from whyso.search.prompts import bearing_on
from whyso.search.semantic import encoder

CONCEPTS = [
    "invoice bill 账",
    "picture image 图",
    "password credential 密",
    "release ship 发",
    "ferry boat 船",
]
TOPICS = ["invoice", "picture", "password", "release"]
LOG = "docs/DECISIONS.md"
HEAVY = {"numpy", "onnxruntime", "tokenizers", "huggingface_hub"}


@pytest.fixture
def model(tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    words = [(word, concept) for concept, same in enumerate(CONCEPTS) for word in same.split()]
    table = np.zeros((len(words) + 1, len(CONCEPTS) + 1), np.float32)
    table[0, -1] = 0.1
    table[range(1, len(table)), [concept for _, concept in words]] = 1
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
        "tiny",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "tokens"])],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(table, "table")],
    )
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]),
        folder / "model.onnx",
    )
    vocabulary = {word: at for at, word in enumerate(["[UNK]", *(word for word, _ in words)])}
    normalizer = {"clean_text": True, "handle_chinese_chars": True, "strip_accents": None, "lowercase": True}
    pieces = {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "BertNormalizer", **normalizer},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {"type": "WordPiece", "vocab": vocabulary, **pieces},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


@pytest.fixture
def logged(scratch):
    scratch.write(
        LOG,
        "".join(f"## 2026-01-0{day} — The {topic}\n\nSettled.\n\n" for day, topic in enumerate(TOPICS, 1)),
    )
    return scratch


@pytest.fixture
def embedded(monkeypatch):
    """The passages that get embedded."""
    seen, real = [], encoder.Encoder.passage
    monkeypatch.setattr(encoder.Encoder, "passage", lambda self, text: seen.append(text) or real(self, text))
    return seen


def imported_by(scratch, *arguments):
    command = [sys.executable, "-X", "importtime", "-m", "whyso", *arguments]
    done = subprocess.run(command, cwd=scratch.root, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_it_is_off_until_turned_on_and_then_finds_other_words(logged, model):
    assert logged.json("semantic", "status")["on"] is False
    assert logged.json("recall", "bill")["entries"] == []
    assert logged.json("semantic", "on", "--model", model)["embedded"] == 4
    for question, title in (("bill", "The invoice"), ("图片", "The picture")):
        assert logged.json("recall", question)["entries"][0]["title"] == title
    logged.run("semantic", "off")
    assert logged.json("recall", "bill")["entries"] == []


def test_nothing_heavy_is_imported_while_off_and_no_hub_client_while_on(logged, project, model):
    assert not HEAVY & imported_by(logged, "recall", "bill")
    project.semantic_on(str(model))
    assert HEAVY & imported_by(logged, "recall", "bill") == HEAVY - {"huggingface_hub"}


def test_the_choice_and_the_vectors_stay_out_of_the_project(logged, project, model, home):
    project.semantic_on(str(model))
    inside = [path for path in logged.root.rglob("*") if path.is_file()]
    assert not any(b"model" in path.read_bytes() or "vectors" in path.name for path in inside)
    assert len(list(home.rglob("vectors-*.db"))) == 1


def test_a_clone_cannot_turn_it_on(logged, project, model, monkeypatch):
    logged.write("config/whyso/semantic", f"tiny\n{model}\n")
    monkeypatch.chdir(logged.root)
    monkeypatch.setenv("XDG_CONFIG_HOME", "config")
    assert not project.semantic_status().on


def test_only_new_content_is_embedded_even_after_the_index_is_deleted(logged, project, model, embedded):
    project.semantic_on(str(model))
    embedded.clear()
    shutil.rmtree(logged.root / ".whyso/cache")
    logged.append(LOG, "## 2026-02-01 — The ferry\n\nSettled.\n")
    assert Project(logged.root).recall("boat")[0].title == "The ferry"
    assert len(embedded) == 1


def test_an_entry_with_no_vectors_yet_is_found_by_its_words(logged, model, monkeypatch):
    warnings = []
    project = Project(logged.root, warn=warnings.append)
    project.semantic_on(str(model))
    monkeypatch.setattr(semantic, "_EMBEDDED_PER_SEARCH", 0)
    logged.append(LOG, "## 2026-02-01 — Bill in euros\n\nSettled.\n")
    assert project.recall("bill in euros")[0].title == "Bill in euros"
    assert "whyso semantic on" in warnings[0]


def test_an_interrupted_fill_keeps_its_work_and_leaves_the_index_free(logged, model, embedded):
    logged.write(LOG, "".join(f"## 2026-01-01 — Note {n}\n\n{'ferry ' * 70}\n\n" for n in range(100)))

    def interrupt(done):
        assert Project(logged.root, timeout=0).list(n=1)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Project(logged.root, progress=lambda label, total: interrupt).semantic_on(str(model))
    assert 0 < logged.json("semantic", "status")["embedded"] < 100
    assert Project(logged.root).semantic_on().embedded == 100
    assert len(embedded) == 100


def test_filters_and_chains_hold_for_hits_by_meaning(logged, project, model):
    first = project.record("How do we cross?", chosen="By ferry", why="No bridge", by="human").entry
    last = project.revise(first.id, chosen="By tunnel", why="It opened")
    project.semantic_on(str(model))
    assert project.recall("boat")[0].id == last.id
    assert "The invoice" not in [hit.title for hit in project.recall("bill", since="2026-01-02")]
    assert {hit.layer for hit in project.recall("boat bill", layers=["log"])} == {"log"}


def test_the_hook_stays_lexical_and_nonsense_stays_weak(logged, project, model):
    project.semantic_on(str(model))
    assert all(hit.weak for hit in project.recall("kubernetes ingress"))
    with project.index.open():
        assert bearing_on(project.index, "what did we decide about the bill?", 3) == []


def test_a_lost_model_or_damaged_vectors_leave_search_working(logged, model, home):
    logged.run("semantic", "on", "--model", model)
    next(home.rglob("vectors-*.db")).write_bytes(b"damaged" * 1000)
    assert logged.json("recall", "invoice")["entries"][0]["title"] == "The invoice"
    assert logged.json("recall", "bill")["entries"][0]["title"] == "The invoice"
    shutil.rmtree(model)
    done = logged.run("recall", "invoice")
    assert "The invoice" in done.stdout
    assert "words alone" in done.stderr


def test_a_model_that_does_not_work_is_refused_and_not_saved(project, model):
    (model / "model.onnx").write_text("not a model")
    for given, cause in (
        (model, "does not work"),
        (model.parent, "needs model.onnx"),
        ("../no/such", "neither"),
    ):
        with pytest.raises(RefusedError, match=cause):
            project.semantic_on(str(given))
    assert not project.semantic_status().on


def test_a_named_model_is_downloaded_once(logged, project, model, monkeypatch):
    fetched = []

    def download(name, file, revision, local_dir):
        assert revision == "835ad14087e140460703cf0fae09f97d469d65c2"
        fetched.append(file)
        shutil.copytree(model, local_dir, dirs_exist_ok=True)

    offered = ["model.onnx", "model.safetensors", "tokenizer.json"]
    monkeypatch.setattr("huggingface_hub.list_repo_files", lambda name, revision: offered)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    assert project.semantic_on().model == semantic.DEFAULT_MODEL
    project.semantic_off()
    assert project.semantic_on().embedded == 4
    assert fetched == ["tokenizer.json", "model.onnx"]


def test_without_the_extra_the_error_names_it(project, model, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(RefusedError, match=r"\[semantic\]"):
        project.semantic_on(str(model))
