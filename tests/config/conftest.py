import os

import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file in the current folder, by default the settings file."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("SEARCHQ_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SEARCHQ_HOME", str(tmp_path / "home"))

    def write(text, name="searchcrawler.toml", encoding="utf-8"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write
