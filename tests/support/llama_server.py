"""A real llama-server on loopback, serving a random-weight model that is made on the spot."""

import os
import socket
import string
import subprocess
import time
import urllib.request
from contextlib import contextmanager

import numpy as np

_TEMPLATE = (
    "{% for message in messages %}{{ message.role }}: {{ message.content }}\n{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)


def tiny_gguf(path, context_length):
    import gguf

    width, hidden, heads = 32, 64, 2
    pieces = ["▁", *string.ascii_letters, *string.digits, *".,:"]
    pieces += [f"▁{a}{b}" for a in "bcdfghlmnprstw" for b in "aeiou"]
    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), *pieces]
    kinds = gguf.TokenType
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(context_length)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(hidden)
    writer.add_block_count(1)
    writer.add_head_count(heads)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_token_types(
        [kinds.UNKNOWN, *[kinds.CONTROL] * 2, *[kinds.BYTE] * 256, *[kinds.NORMAL] * len(pieces)]
    )
    writer.add_bos_token_id(1)
    writer.add_eos_token_id(2)
    writer.add_chat_template(_TEMPLATE)

    random = np.random.default_rng(0)
    shapes = {"token_embd": (len(tokens), width), "output": (len(tokens), width)}
    shapes |= {f"blk.0.attn_{name}": (width, width) for name in ("q", "k", "v", "output")}
    shapes |= {
        "blk.0.ffn_gate": (hidden, width),
        "blk.0.ffn_up": (hidden, width),
        "blk.0.ffn_down": (width, hidden),
    }
    weights = {name: random.normal(0, 0.3, shape) for name, shape in shapes.items()}
    weights |= {name: np.ones(width) for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm")}
    # One large, constant feature keeps the model from writing stray bytes, which the server rejects.
    weights["token_embd"][:, 0] = 12
    weights["output"][:, 0] = 0
    weights["output"][[0, 1, *range(3, 259)], 0] = -40
    for name, values in weights.items():
        writer.add_tensor(f"{name}.weight", values.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


@contextmanager
def llama_server(folder, context_length, slots=2):
    """Yields the base URL. The server keeps its own sampling defaults."""
    model = tiny_gguf(folder / "tiny.gguf", context_length)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = ["llama-server", "--model", model, "--host", "127.0.0.1", "--port", port, "--threads", 1]
    command += ["--parallel", slots, "--ctx-size", slots * context_length]
    log = folder / "llama-server.log"
    with log.open("wb") as output:
        server = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=output, env=os.environ | {"OMP_NUM_THREADS": "1"}
        )
    try:
        while not _is_ready(port):
            assert server.poll() is None, log.read_text(errors="replace")
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def _is_ready(port):
    try:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://127.0.0.1:{port}/health", timeout=5):
            return True
    except OSError:
        return False
