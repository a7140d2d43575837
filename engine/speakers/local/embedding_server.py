"""Runs the embedding model as a child process. For each line of JSON text on stdin, it prints a vector as JSON."""

import json
import os
import secrets
import sys

import xllamacpp

MOST_TOKENS = 128  # llama.cpp takes most of a megabyte for each


def serve(path: str) -> None:
    params = xllamacpp.CommonParams()
    params.model.path = path
    params.embedding = True
    params.n_ctx = params.n_batch = params.n_ubatch = MOST_TOKENS
    params.n_parallel = 1
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = 1
    params.cache_ram_mib = 0
    params.fit_params = params.warmup = params.ui = False
    params.hostnames = ["127.0.0.1"]  # it always listens, so it gets a key that nobody has
    params.port = 0
    params.api_keys = [secrets.token_hex(16)]
    params.verbosity = 1
    server = xllamacpp.Server(params)
    print("ready", flush=True)
    for line in sys.stdin:
        text = json.loads(line)
        while "data" not in (reply := server.handle_embeddings({"input": text})) and text:
            text = text[: len(text) * 4 // 5]  # it had too many tokens
        print(json.dumps(reply["data"][0]["embedding"]), flush=True)
    os._exit(0)


if __name__ == "__main__":
    serve(sys.argv[1])
