"""Turns the reranker's weights, an XLM-RoBERTa classifier, into a CTranslate2 model, without PyTorch."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import Activation, TransformerEncoderModelSpec, TransformerEncoderSpec
from safetensors import safe_open

from voiced.evidence.reranker import HEAD_FILE

# Four fifths of the weights are a vocabulary for a hundred languages. Only those of Chinese and English stay.
_CHINESE_TOKEN = re.compile("▁?[ -@\\[-`{-~·×÷°\u2010-\u203b\u3000-\u303f\u3400-\u9fff]*")
_LATIN_TOKEN = re.compile("▁?[ -~]+")
_COMMON_TOKENS = 110_000  # tokens are numbered by frequency, and rarer Latin ones are seldom English
_FIRST_POSITION = 2  # RoBERTa counts positions from after its padding token
_ROWS_AT_ONCE = 20_000


def convert(source: Path, target: Path) -> None:
    """Writes the int8 model and its tokenizer into the empty folder `target`."""
    config = json.loads((source / "config.json").read_bytes())
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    is_kept = np.array([_is_needed(number, token) for number, (token, _) in enumerate(vocabulary)])
    tokenizer["model"]["vocab"] = [entry for entry, keep in zip(vocabulary, is_kept, strict=True) if keep]
    tokenizer["added_tokens"] = []  # so that "</s>" in a page stays text
    (target / "tokenizer.json").write_text(json.dumps(tokenizer))

    encoder = TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=Activation.GELU,
        layernorm_embedding=True,
    )
    model = TransformerEncoderModelSpec(encoder, pooling_layer=True, pooling_activation=Activation.Tanh)
    with safe_open(source / "model.safetensors", "numpy") as file:
        weights = _Weights(file)
        weights.fill_embeddings(encoder, is_kept)
        for number, layer in enumerate(encoder.layer):
            weights.fill_layer(layer, f"roberta.encoder.layer.{number}")
        weights.fill_linear(model.pooler_dense, "classifier.dense")
        head = [file.get_tensor(f"classifier.out_proj.{part}").ravel() for part in ("weight", "bias")]
    np.save(target / HEAD_FILE, np.concatenate(head))
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    model.register_vocabulary([token for token, _ in tokenizer["model"]["vocab"]])
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(target))


def _is_needed(number: int, token: str) -> bool:
    is_common = number < _COMMON_TOKENS or len(token) == 1
    return bool(_CHINESE_TOKEN.fullmatch(token) or (is_common and _LATIN_TOKEN.fullmatch(token)))


class _Weights:
    def __init__(self, file: Any) -> None:
        self._file = file
        self._tensor = file.get_tensor

    def fill_embeddings(self, encoder: Any, is_kept: np.ndarray) -> None:
        name = "roberta.embeddings"
        table = self._file.get_slice(f"{name}.word_embeddings.weight")
        spans = (slice(at, min(at + _ROWS_AT_ONCE, len(is_kept))) for at in range(0, len(is_kept), _ROWS_AT_ONCE))
        encoder.scale_embeddings = False
        encoder.embeddings[0].weight = np.concatenate([table[span][is_kept[span]] for span in spans])
        # There is only one token type, so its embedding is folded into the positions.
        positions = self._tensor(f"{name}.position_embeddings.weight")[_FIRST_POSITION:]
        encoder.position_encodings.encodings = positions + self._tensor(f"{name}.token_type_embeddings.weight")
        self._fill_norm(encoder.layernorm_embedding, f"{name}.LayerNorm")

    def fill_layer(self, layer: Any, name: str) -> None:
        projections = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        self.fill_linear(layer.self_attention.linear[0], *projections)
        self.fill_linear(layer.self_attention.linear[1], f"{name}.attention.output.dense")
        self._fill_norm(layer.self_attention.layer_norm, f"{name}.attention.output.LayerNorm")
        self.fill_linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        self.fill_linear(layer.ffn.linear_1, f"{name}.output.dense")
        self._fill_norm(layer.ffn.layer_norm, f"{name}.output.LayerNorm")

    def fill_linear(self, spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([self._tensor(f"{name}.weight") for name in names])
        spec.bias = np.concatenate([self._tensor(f"{name}.bias") for name in names])

    def _fill_norm(self, spec: Any, name: str) -> None:
        spec.gamma = self._tensor(f"{name}.weight")
        spec.beta = self._tensor(f"{name}.bias")
