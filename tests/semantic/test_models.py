import json

import pytest

from searchcrawler.errors import SearchcrawlerError
from searchcrawler.search.semantic.models import choose_model, load_encoder


def described(folder):
    return choose_model(None, None, str(folder), pytest.fail)


def test_the_same_files_are_the_same_model_wherever_they_are(model, model_folder):
    copy = described(model_folder)
    assert (copy.fingerprint, copy.dimensions, copy.languages) == (model.fingerprint, 384, ("en",))
    assert load_encoder(copy).query("owl") == load_encoder(model).query("owl")


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("1_Pooling/config.json", {"pooling_mode_cls_token": True}),
        ("config_sentence_transformers.json", {"prompts": {"query": "query: "}}),
    ],
)
def test_a_models_settings_change_its_vectors_so_the_old_ones_are_not_used(
    model, model_folder, file, settings
):
    before = described(model_folder)
    (model_folder / file).parent.mkdir(exist_ok=True)
    (model_folder / file).write_text(json.dumps(settings))
    assert load_encoder(described(model_folder)).query("owl") != load_encoder(model).query("owl")
    with pytest.raises(SearchcrawlerError, match="not those that the pages were embedded with"):
        load_encoder(before)


@pytest.mark.parametrize(
    ("listed", "languages"),
    [("de", ("de",)), ("[multilingual, pt-BR, no]", ("no", "pt")), ("multilingual", ())],
)
def test_the_card_says_which_languages_a_model_knows(model_folder, listed, languages):
    (model_folder / "README.md").write_text(f"---\nlanguage: {listed}\n---\n")
    assert described(model_folder).languages == languages


@pytest.mark.parametrize("file", ["tokenizer.json", "onnx/model_quantized.onnx"])
def test_a_broken_file_is_reported(model_folder, file):
    (model_folder / file).write_text("{}")
    with pytest.raises(SearchcrawlerError, match=f"Cannot run the model in {model_folder}"):
        described(model_folder)


@pytest.mark.parametrize(
    ("wanted", "name", "message"),
    [
        (True, ".", "has no model.onnx"),
        (True, "./nowhere", "neither a folder nor"),
        (False, "a/b", "cannot be off"),
    ],
)
def test_a_bad_choice_is_refused(wanted, name, message):
    with pytest.raises(SearchcrawlerError, match=message):
        choose_model(None, wanted, name, pytest.fail)
