"""The child process that holds a model: llama.cpp's server on a loopback port, behind a random key."""

import secrets
import sys
import threading

import xllamacpp

from redraft.models.local.child import Tell, serve
from redraft.models.local.cores import usable_cores

_ERRORS_ONLY = 1
_ALL_THAT_FIT = -1


def parameters(path: str, window: int, key: str) -> xllamacpp.CommonParams:
    params = xllamacpp.CommonParams()
    params.model.path = path
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [key]
    params.ui = False
    params.endpoint_slots = False
    params.verbosity = _ERRORS_ONLY
    params.warmup = False
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = usable_cores()
    # Of the published wheels only Apple Silicon's has a GPU backend, Metal. There the layers go to it.
    params.n_gpu_layers = _ALL_THAT_FIT
    params.n_ctx = window
    # One slot: calls queue, and each finds the prompt before it still in the cache. Drafts are not batched:
    # on a CPU four at once take three times as long as one, and the first often passes.
    params.n_parallel = 1
    # A cancelled request is noticed only between batches.
    params.n_batch = params.n_ubatch = 128
    # Weights are repacked for the CPU as they load, so mapping the file would hold them twice.
    params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    # Otherwise up to 8 GB of earlier prompts are kept besides.
    params.cache_ram_mib = 0
    # Prompt lookup: once 6 tokens repeat an earlier run, the 7 that followed it are tried in one pass.
    # That speeds up edits, which mostly copy. A shorter match guesses wrong more often, and slows a rewrite.
    params.speculative.types = [xllamacpp.common_speculative_type.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE]
    params.speculative.ngram_simple.size_n, params.speculative.ngram_simple.size_m = 6, 7
    return params


def _main(tell: Tell) -> None:
    key = secrets.token_urlsafe(32)
    server = xllamacpp.Server(parameters(sys.argv[1], int(sys.argv[2]), key))
    tell(url=server.listening_address, key=key)
    threading.Event().wait()


if __name__ == "__main__":
    serve(_main)
