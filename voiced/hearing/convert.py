"""Turns Whisper weights in Hugging Face's layout into a CTranslate2 model, without PyTorch."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from voiced.hearing.vocabulary import KEPT_IDS_FILE, mandarin_ids


def convert(source: Path, target: Path, language: str) -> None:
    """Writes the int8 model into the empty folder `target`."""
    config = json.loads((source / "config.json").read_bytes())
    generation = json.loads((source / "generation_config.json").read_bytes())
    weights = {
        name.removeprefix("model."): tensor.astype(np.float32)
        for name, tensor in load_file(source / "model.safetensors").items()
    }

    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        # Whisper's key projections have no bias.
        zeros = np.zeros(config["d_model"], np.float32)
        spec.bias = np.concatenate([weights.get(f"{name}.bias", zeros) for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma = weights[f"{name}.weight"]
        spec.beta = weights[f"{name}.bias"]

    def attention(spec: Any, name: str, *fused: str) -> None:
        for linear_spec, parts in zip(spec.linear, [*fused, "out"], strict=True):
            linear(linear_spec, *(f"{name}.{part}_proj" for part in parts.split()))
        norm(spec.layer_norm, f"{name}_layer_norm")

    model = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    for side, stack in (("encoder", model.encoder), ("decoder", model.decoder)):
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(stack.layer):
            name = f"{side}.layers.{index}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
    linear(model.encoder.conv1, "encoder.conv1")
    linear(model.encoder.conv2, "encoder.conv2")

    vocabulary = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)
    tokens += [f"<|{step * 0.02:.2f}|>" for step in range(config["vocab_size"] - len(tokens))]
    kept = list(range(len(tokens)))
    if language == "zh" and generation.get("is_multilingual", True):
        kept = mandarin_ids(tokens)
        (target / KEPT_IDS_FILE).write_text(json.dumps(kept))
    new_ids = {old: new for new, old in enumerate(kept)}

    def renumbered(ids: Iterable[int]) -> list[int]:
        return sorted(new_ids[old] for old in ids if old in new_ids)

    model.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"][kept]
    model.decoder.projection.weight = model.decoder.embeddings.weight
    model.register_vocabulary([tokens[old] for old in kept])
    model.config.suppress_ids = renumbered(generation["suppress_tokens"])
    model.config.suppress_ids_begin = renumbered(generation["begin_suppress_tokens"])
    model.config.lang_ids = renumbered(generation.get("lang_to_id", {}).values())
    # align() serves only for token probabilities, and every head listed here makes it slower.
    model.config.alignment_heads = [(config["decoder_layers"] - 1, 0)]
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(source / name, target / name)
