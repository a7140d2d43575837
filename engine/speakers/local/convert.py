"""Converts models from safetensors, as they are published, to the GGUF that llama.cpp reads."""

import json
from pathlib import Path

import gguf
import numpy as np


def convert(files: dict[str, Path], target: Path) -> None:
    """Writes a SmolLM2 checkpoint (Llama architecture, bfloat16) as an 8-bit GGUF file."""
    config = json.loads(files["config.json"].read_bytes())
    writer = _writer(target, "llama", config)
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    _add_tokenizer(writer, files, config, "smollm")
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads(files["tokenizer_config.json"].read_bytes())["chat_template"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    _write(writer, files, gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"]), rotated)


def convert_embedder(files: dict[str, Path], target: Path) -> None:
    """Writes a Granite Embedding checkpoint (ModernBERT architecture, bfloat16) as an 8-bit GGUF file."""
    config = json.loads(files["config.json"].read_bytes())
    writer = _writer(target, "modern-bert", config)
    writer.add_layer_norm_eps(config["norm_eps"])
    writer.add_rope_freq_base(config["global_rope_theta"])
    writer.add_rope_freq_base_swa(config["local_rope_theta"])
    writer.add_sliding_window(config["local_attention"])
    writer.add_sliding_window_pattern(config["global_attn_every_n_layers"])
    writer.add_string("modern-bert.hidden_activation", config["hidden_activation"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.CLS)
    _add_tokenizer(writer, files, config, "granite-embed-multi-97m")
    writer.add_add_bos_token(True)
    writer.add_add_eos_token(True)
    _write(writer, files, gguf.get_tensor_name_map(gguf.MODEL_ARCH.MODERN_BERT, config["num_hidden_layers"]), {})


def _writer(target: Path, architecture: str, config: dict[str, int]) -> gguf.GGUFWriter:
    writer = gguf.GGUFWriter(target, architecture)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    return writer


def _add_tokenizer(writer: gguf.GGUFWriter, files: dict[str, Path], config: dict[str, int], splitter: str) -> None:
    tokenizer = json.loads(files["tokenizer.json"].read_bytes())
    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    vocabulary = tokenizer["model"]["vocab"] | special
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def _write(writer: gguf.GGUFWriter, files: dict[str, Path], names: gguf.TensorNameMap, rotated: dict[str, int]) -> None:
    """Adds the tensors and writes the file. `rotated` has the number of heads of each kind that needs reordering."""
    data = files["model.safetensors"].read_bytes()
    body = 8 + int.from_bytes(data[:8], "little")
    for name, entry in json.loads(data[8:body]).items():
        if (renamed := names.get_name(name, try_suffixes=(".weight",))) is None:
            continue
        start, end = entry["data_offsets"]
        halves = np.frombuffer(data, np.uint16, (end - start) // 2, body + start)
        tensor = (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])
        if heads := rotated.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring pairs of a head's dimensions; the checkpoint, its two halves.
            tensor = tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        if tensor.ndim == 1:
            writer.add_tensor(renamed, tensor)
        else:
            kind = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(renamed, gguf.quantize(tensor, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
