"""A model's files: in a folder, in the Hugging Face cache, or downloaded into that."""

import logging
from contextlib import suppress
from pathlib import Path

from huggingface_hub import constants

from searchcrawler.errors import SearchcrawlerError
from searchcrawler.search.semantic.encoder import POOLING, PROMPTS, TOKENIZER

CARD = "README.md"
WEIGHTS = (
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
)  # fastest first


def weights_in(folder: Path) -> str | None:
    return next((name for name in WEIGHTS if (folder / name).is_file()), None)


def is_whole(folder: Path) -> bool:
    return bool(weights_in(folder)) and (folder / TOKENIZER).is_file()


def cached(name: str, revision: str) -> Path:
    """Where the cache has the model, if it does. The library's own look-up would slow the start of each search."""
    repository = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    with suppress(OSError):
        revision = revision or (repository / "refs" / "main").read_text(encoding="ascii").strip()
    return repository / "snapshots" / (revision or "main")


def download(name: str, revision: str, weights: tuple[str, ...]) -> Path:
    """The first of `weights` that it has comes last, so a folder that holds one is complete.

    File by file, as the library lists a repository with no time limit.
    """
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import EntryNotFoundError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # a failure is raised too
    disable_progress_bars()
    constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_XET = True  # Xet has telemetry of its own

    def fetched(file: str) -> bool:
        try:
            return bool(hf_hub_download(name, file, revision=folder.name))
        except EntryNotFoundError as error:  # also when the network fails
            response = getattr(error.__cause__ or error, "response", None)
            if response is None or response.status_code != 404:
                raise
            return False

    try:
        # Asked once first, as a download tries a silent hub again for many minutes.
        get_hf_file_metadata(
            hf_hub_url(name, TOKENIZER, revision=revision or None), timeout=constants.HF_HUB_ETAG_TIMEOUT
        )
        folder = Path(hf_hub_download(name, TOKENIZER, revision=revision or None)).parent
        for file in (POOLING, PROMPTS, CARD):
            fetched(file)
        any(map(fetched, weights))
    except Exception as error:  # the library passes on its HTTP client's errors too
        cause = str(error.__cause__ or error).strip().partition("\n")[0][:200].rstrip(".")
        raise SearchcrawlerError(
            f"Cannot download the model {name} from {constants.ENDPOINT}: {cause}. "
            "Check its name and the network, or give a folder that holds it as semantic_model."
        ) from None
    return folder
