"""Runs an ONNX model that turns a text into a vector."""

import json
import os
from pathlib import Path
from typing import Any
from unicodedata import east_asian_width

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is on by default, and read as the library loads

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

TOKENIZER, POOLING, PROMPTS = "tokenizer.json", "1_Pooling/config.json", "config_sentence_transformers.json"
_MAX_TOKENS = 256
_LETTERS_IN_A_TOKEN = 3


class Encoder:
    """Safe to share between threads. Each call uses one core."""

    def __init__(self, folder: Path, weights: str) -> None:
        onnxruntime.disable_telemetry_events()  # for a program that had loaded it already
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # its errors are raised too
        self._session = onnxruntime.InferenceSession(folder / weights, options, ["CPUExecutionProvider"])
        self._inputs = [one.name for one in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(folder / TOKENIZER).compile()
        pooling = _settings(folder / POOLING)
        self._pools_first = pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
        self._prompts: dict[str, str] = _settings(folder / PROMPTS).get("prompts") or {}

    @property
    def vocabulary_size(self) -> int:
        return self._tokenizer.get_vocab_size()

    def knows(self, word: str) -> bool:
        """A model cuts nonsense and foreign words into short pieces. Nor can it tell one code from the next."""
        if any(map(str.isdigit, word)):
            return False
        letters = "".join(char if char.isalpha() else " " for char in word).split()
        tokens = self._tokenizer.encode(
            " ".join(letters), add_special_tokens=False, padding=None, truncation=None
        )
        read = self._tokenizer.decode(tokens)  # without the token for what is unknown
        return bool(read) and (
            len(tokens) == 1 or sum(map(_width, read)) >= _LETTERS_IN_A_TOKEN * len(tokens)
        )

    def query(self, text: str) -> bytes:
        return self._vector(self._prompts.get("query", "") + text)

    def passage(self, text: str) -> bytes:
        return self._vector((self._prompts.get("document") or self._prompts.get("passage", "")) + text)

    def _vector(self, text: str) -> bytes:
        """One text at a time: a batch is no faster on a CPU, and its texts change each other's rounding."""
        tokens = self._tokenizer.encode(
            text, encode_special_tokens=True, padding=None, truncation=Truncation(_MAX_TOKENS)
        )
        given = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        outputs = self._session.run(None, {name: np.array([given[name]], np.int64) for name in self._inputs})
        vector = outputs[0][0]
        if vector.ndim == 2:  # one for each token
            vector = vector[0] if self._pools_first else vector.mean(axis=0)
        return bytes(np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8))


def unit_vectors(vectors: bytes, dimensions: int) -> "np.typing.NDArray[np.float32]":
    """One a row, so that a dot product is a cosine."""
    rows = np.frombuffer(vectors, np.int8).reshape(-1, dimensions).astype(np.float32)
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return rows


def _width(char: str) -> int:
    """A Chinese character says as much as several letters."""
    return _LETTERS_IN_A_TOKEN if east_asian_width(char) == "W" else int(char != " ")


def _settings(file: Path) -> dict[str, Any]:
    return json.loads(file.read_bytes()) if file.exists() else {}
