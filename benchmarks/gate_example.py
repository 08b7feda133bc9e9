"""The example that opens docs/comparing.md: three GGUF builds of a real model, served by llama.cpp on a CPU.

    python benchmarks/gate_example.py [--out runs/gate]

It needs `llama-server` and `llama-quantize`, which .ci/install-llama-server installs. Stopped at any point,
the same command carries on.
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import gguf
from huggingface_hub import snapshot_download
from safetensors.torch import load_file

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
COMMANDS = {
    "f16": "generate --dataset sums.csv --kind math --prompts prompts.json --arms prompt --max-tokens 16",
    "q8_0": "gate --baseline f16 --tolerance 0.03",
    "q2_k": "gate --baseline f16 --tolerance 0.03",
}


def write_questions() -> None:
    pairs = random.Random(0).sample(list(itertools.product(range(2, 50), repeat=2)), 1000)
    Path("sums.csv").write_text(
        "question,answer\n" + "".join(f"What is {a} + {b}?,{a + b}\n" for a, b in pairs)
    )
    Path("prompts.json").write_text(json.dumps(["{question} Be brief.", "{question} Keep it short."]))


def write_gguf(path: str) -> None:
    """llama.cpp's own converter is not in its binary packages."""
    folder = Path(snapshot_download(MODEL, allow_patterns=["*.json", "merges.txt", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_bytes())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids, special = tokenizer["model"]["vocab"], {each["id"] for each in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types([gguf.TokenType["CONTROL" if n in special else "NORMAL"] for n in range(len(ids))])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(folder / "model.safetensors").items():
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbours, and not halves
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        values = tensor.half() if tensor.ndim == 2 else tensor.float()
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), values.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def serving(build: str, port: int) -> Iterator[None]:
    flags = f"--model {build}.gguf --alias {build} --port {port} --parallel 16 --ctx-size 2048 --threads 1"
    log = Path(f"{build}.log")
    with log.open("wb") as file, subprocess.Popen(["llama-server", *flags.split()], stderr=file) as server:
        try:
            while b"server is listening" not in log.read_bytes():
                if server.poll() is not None:
                    sys.exit(f"llama-server stopped. See {log.resolve()}.")
                time.sleep(0.5)
            yield
        finally:
            server.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path("runs/gate"))
    parser.add_argument("--port", type=int, default=8080)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    os.chdir(options.out)
    write_questions()
    for build, command in COMMANDS.items():
        if not Path(f"{build}.gguf").exists():
            if build == "f16":
                write_gguf("partial")
            else:
                subprocess.run(["llama-quantize", "f16.gguf", "partial", build], check=True, capture_output=True)
            Path("partial").rename(f"{build}.gguf")
        words = f"{command} --model {build} --base-url http://127.0.0.1:{options.port}/v1 --out {build}"
        print(f"\n$ steady {words}", flush=True)
        with serving(build, options.port):
            status = subprocess.run([sys.executable, "-m", "steady_eval.cli", *words.split()]).returncode
        print(f"Exit status {status}", flush=True)


if __name__ == "__main__":
    main()
