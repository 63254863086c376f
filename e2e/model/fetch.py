"""Download SmolLM2-135M-Instruct (Apache-2.0, by Hugging Face) and write it as GGUF for llama.cpp.

Usage: fetch.py OUT.gguf. Needs the packages gguf and huggingface_hub.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

Weights = NDArray[np.float32]


def fetch(name: str) -> bytes:
    return Path(hf_hub_download(MODEL, name)).read_bytes()


def read_tensors(data: bytes) -> Iterator[tuple[str, Weights]]:
    """Read safetensors by hand: NumPy has no bfloat16, which is the top half of a float32."""
    start = 8 + int.from_bytes(data[:8], "little")
    for name, entry in json.loads(data[8:start]).items():
        if name == "__metadata__":
            continue
        if entry["dtype"] != "BF16":
            sys.exit(f"{MODEL}: {name} is {entry['dtype']}, not BF16")
        begin, end = entry["data_offsets"]
        halves = np.frombuffer(data[start + begin : start + end], dtype="<u2")
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def pair_rotary_rows(weights: Weights, head_size: int) -> Weights:
    """llama.cpp rotates neighbouring rows of a head; the checkpoint pairs its two halves."""
    within_head = np.arange(head_size).reshape(2, -1).T.ravel()
    heads = np.arange(0, len(weights), head_size)
    return weights[(heads[:, None] + within_head).ravel()]


def add_tokenizer(writer: gguf.GGUFWriter) -> None:
    tokenizer = json.loads(fetch("tokenizer.json"))
    config = json.loads(fetch("tokenizer_config.json"))
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.__getitem__)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(ids[config["bos_token"]])
    writer.add_eos_token_id(ids[config["eos_token"]])
    writer.add_add_bos_token(False)
    writer.add_chat_template(config["chat_template"])


def add_network(writer: gguf.GGUFWriter) -> None:
    config = json.loads(fetch("config.json"))
    head_size: int = config["hidden_size"] // config["num_attention_heads"]
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in read_tensors(fetch("model.safetensors")):
        target = names.get_name(name, try_suffixes=(".weight",))
        if ".q_proj." in name or ".k_proj." in name:
            weights = pair_rotary_rows(weights, head_size)
        if weights.ndim == 1:
            writer.add_tensor(target, weights)
        else:
            eight_bit = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(target, gguf.quantize(weights, eight_bit), raw_dtype=eight_bit)


def main(out: Path) -> None:
    partial = out.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, "llama")
    writer.add_name(MODEL)
    add_tokenizer(writer)
    add_network(writer)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(out)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
