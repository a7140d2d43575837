"""Runs llama.cpp's server as a child process. It reads its key from stdin, prints its address, and ends with stdin."""

import os
import sys

import xllamacpp


def serve(path: str, name: str, context: int) -> None:
    params = xllamacpp.CommonParams()
    params.model.path = path
    params.model_alias = {name}
    params.n_ctx = context
    params.n_parallel = 1
    params.cache_ram_mib = 1024
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.ui = False
    params.api_keys = [key] if (key := sys.stdin.readline().strip()) else []
    params.verbosity = 1
    params.sampling.penalty_repeat = 1.1
    server = xllamacpp.Server(params)
    print(f"address {server.listening_address}", flush=True)
    sys.stdin.read()
    os._exit(0)  # without waiting for a reply that nobody will read


if __name__ == "__main__":
    serve(sys.argv[1], sys.argv[2], int(sys.argv[3]))
