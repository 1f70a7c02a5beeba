"""A model hub on loopback, and a tiny Llama-type model to put on it."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

COMMIT = "c0ffee" + "0" * 34


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos: dict[str, dict[str, bytes]] = {}
        self.gated: set[str] = set()
        self.claimed_size: int | None = None
        self.status = 200
        self.commits: dict[str, str] = {}
        """Each repository's newest commit, if not the usual."""
        self.main_only = False
        self.revisions: list[str] = []
        self.starts: list[int] = []
        """The first byte that each download asked for."""
        self.ranges = True
        self.sent = lambda data: data
        """What becomes of a file's bytes on the way."""
        self.downloads: list[str] = []
        self.halfway = threading.Event()
        self.proceed = threading.Event()
        """Clear it to hold downloads at their middle."""
        self.proceed.set()

    def handle_error(self, request, client_address):
        """Tests hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    server: Hub

    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        owner, name, *rest = path.removeprefix("/api/models").strip("/").split("/")
        repo = f"{owner}/{name}"
        revision = rest[1] if rest else "main"
        self.server.revisions.append(revision)
        if self.server.status != 200:
            self._send(self.server.status)
        elif repo not in self.server.repos:
            self._send(401, {"X-Error-Code": "RepoNotFound"})
        elif self.server.main_only and revision != "main":
            self._send(404, {"X-Error-Code": "RevisionNotFound"})
        elif path.startswith("/api/"):
            commit = self.server.commits.get(repo, COMMIT) if revision == "main" else revision
            files = self.server.repos[repo]
            listing = [{"rfilename": file, "size": self.server.claimed_size} for file in files]
            self._send(200, body=json.dumps({"id": repo, "sha": commit, "siblings": listing}).encode())
        elif repo in self.server.gated:
            self._send(401, {"X-Error-Code": "GatedRepo"})
        else:
            self._file(repo, "/".join(rest[2:]))

    do_HEAD = do_GET

    def _file(self, repo, file):
        data = self.server.repos[repo][file]
        etag = hashlib.sha256(data).hexdigest()
        headers = {"X-Repo-Commit": COMMIT, "ETag": f'"{etag}"'}
        asked = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")[0])
        if start := asked if self.server.ranges else 0:
            headers["Content-Range"] = f"bytes {start}-{len(data) - 1}/{len(data)}"
        self._send(206 if start else 200, {**headers, "Content-Length": str(len(data) - start)})
        if self.command == "GET":
            self.server.downloads.append(file)
            self.server.starts.append(asked)
            data = self.server.sent(data)[start:]
            self.wfile.write(data[: len(data) // 2])
            self.server.halfway.set()
            self.server.proceed.wait()
            self.wfile.write(data[len(data) // 2 :])

    def _send(self, status, headers=None, body=b""):
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *args):
        pass


def tiny_llama(**changes) -> dict[str, bytes]:
    """The files of a one-layer model with random weights, in two shards."""
    import ml_dtypes
    import numpy as np
    from gguf.vocab import bytes_to_unicode
    from safetensors.numpy import save

    tokens = [*bytes_to_unicode().values(), "ab", "</s>"]
    config = {
        "architectures": ["LlamaForCausalLM"],
        "hidden_size": 64,
        "intermediate_size": 64,
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "num_hidden_layers": 1,
        "max_position_embeddings": 512,
        "rms_norm_eps": 1e-5,
        "tie_word_embeddings": True,
        "vocab_size": len(tokens),
        "bos_token_id": 257,
        "eos_token_id": 257,
        **changes,
    }
    tokenizer = {
        "added_tokens": [{"id": 257, "content": "</s>", "special": True}],
        "pre_tokenizer": {"type": "ByteLevel"},
        "model": {"type": "BPE", "vocab": {t: i for i, t in enumerate(tokens)}, "merges": ["a b"]},
    }
    square = ("self_attn.q_proj", "self_attn.o_proj", "mlp.gate_proj", "mlp.up_proj", "mlp.down_proj")
    layer = {
        **dict.fromkeys(square, (64, 64)),
        **dict.fromkeys(("self_attn.k_proj", "self_attn.v_proj"), (32, 64)),
        **dict.fromkeys(("input_layernorm", "post_attention_layernorm"), (64,)),
    }
    random = np.random.default_rng(0)

    def shard(prefix, shapes):
        arrays = {f"{prefix}.{name}.weight": random.normal(size=shape) for name, shape in shapes.items()}
        return save({name: array.astype(ml_dtypes.bfloat16) for name, array in arrays.items()})

    return {
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "model-00001-of-00002.safetensors": shard("model", {"embed_tokens": (258, 64), "norm": (64,)}),
        "model-00002-of-00002.safetensors": shard("model.layers.0", layer),
    }
