import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from replydesk import DeskError
from replydesk.learn.encoder import choose_model, load_encoder
from replydesk.learn.models import ENGLISH, FAST_ENGLISH, FAST_MULTILINGUAL, MULTILINGUAL, REVISIONS


def closeness(encoder, one, other):
    return float(encoder.encode(one).astype(np.float32) @ encoder.encode(other))


def test_paraphrases_are_closer_than_other_texts(english):
    question = "My card has not arrived"
    assert (
        closeness(english, question, "Still waiting for the card")
        > closeness(english, question, "Shut my account") + 0.1
    )


def test_translations_are_closer_than_other_texts(multilingual):
    question = "When do I get my money?"
    assert closeness(multilingual, question, "När får jag mina pengar?") > 0.8
    assert closeness(multilingual, question, "Har kontoret öppet på lördagar?") < 0.6


def test_a_vector_does_not_depend_on_the_texts_around_it(english):
    texts = [f"Question {number} " + "and more " * number for number in range(20)]
    assert all(
        (vector == english.encode(text)).all() for text, vector in zip(texts, english.encode_all(texts), strict=True)
    )


@pytest.fixture
def fast(need_encoder):
    return need_encoder(FAST_ENGLISH)


@pytest.fixture
def folder(fast, tmp_path, monkeypatch):
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        shutil.copy(hf_hub_download(FAST_ENGLISH, name, revision=REVISIONS[FAST_ENGLISH]), tmp_path / name)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path


def test_a_model_folder_gives_the_same_vectors(fast, folder):
    assert (load_encoder(str(folder)).encode("Hello") == fast.encode("Hello")).all()


def test_a_model_gets_its_own_prefixes(fast, folder):
    prompts = {"prompts": {"query": "query: ", "passage": "passage: "}}
    (folder / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    for use in ("query", "passage"):
        assert (load_encoder(str(folder)).encode("Hello", use) == fast.encode(f"{use}: Hello", use)).all()


@pytest.mark.parametrize(
    ("stated", "is_mean"),
    [
        ({"pooling_mode_cls_token": False, "pooling_mode_mean_tokens": True}, True),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, False),
        ({"pooling_mode": "cls"}, False),
    ],
)
def test_a_model_gets_its_own_pooling(fast, folder, stated, is_mean):
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps(stated))
    assert (load_encoder(str(folder)).encode("Hello") == fast.encode("Hello")).all() == is_mean


def test_a_ready_onnx_graph_can_be_named(need_encoder, fast):
    ready, text = need_encoder("Xenova/all-MiniLM-L6-v2"), "How do I reset my password?"
    assert ready.encode(text).astype(np.float32) @ fast.encode(text) > 0.8


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(DeskError, match=r"lacks config\.json"):
        load_encoder(str(tmp_path))


@pytest.mark.parametrize(
    ("setting", "languages", "model"),
    [
        ("auto", ["en"], ENGLISH),
        ("auto", ["en", "sv"], MULTILINGUAL),
        ("auto", ["de"], MULTILINGUAL),
        ("fast", ["en"], FAST_ENGLISH),
        ("fast", ["de"], FAST_MULTILINGUAL),
        ("none", ["de"], "none"),
    ],
)
def test_the_languages_pick_the_model(setting, languages, model):
    assert choose_model(setting, languages) == model


def test_a_failed_download_names_the_setting_and_changes_nothing(run, table, tmp_path, monkeypatch):
    examples = table("examples.csv", ["text", "label"], ["Where is my new card?", "card"])
    run("init", "desk")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    for cache in ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.setenv(cache, str(tmp_path / "cache"))
    command = [sys.executable, "-m", "replydesk", "import", "desk", examples]
    failed = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (failed.returncode, failed.stderr.count("\n")) == (1, 1)
    assert 'encoder = "none"' in failed.stderr

    (tmp_path / "desk/settings.toml").write_text('encoder = "none"')
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Examples:  1 new" in done.stdout
