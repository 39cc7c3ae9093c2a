import shutil

import pytest

from searchcrawler.search.semantic import hub
from searchcrawler.search.semantic.models import DEFAULT_MODEL, choose_model


@pytest.fixture(scope="session")
def model():
    if not hub.weights_in(hub.cached(DEFAULT_MODEL, "")):
        pytest.skip("needs the default model: run python -m tests.semantic.download")
    return choose_model(None, True, "", pytest.fail)


@pytest.fixture
def model_folder(model, tmp_path):
    """A copy of the model, as someone without a network would have it."""
    folder = tmp_path / "model"
    for name in (model.weights, "tokenizer.json"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(hub.cached(model.name, model.revision) / name, folder / name)
    return folder
