"""What runs in every child process: it answers requests until it has been idle too long, or its parent is gone."""

import json
import os
import signal
import sys
import threading
from importlib import import_module
from queue import SimpleQueue
from typing import Any

Json = dict[str, Any]
IDLE_SECONDS = 600


def listen(requests: SimpleQueue[bytes]) -> None:
    with open(0, "rb") as lines:  # not sys.stdin, whose lock Python needs in order to exit
        for line in lines:
            requests.put(line)
    os.killpg(os.getpid(), signal.SIGKILL)  # the parent is gone, so this ends with all that it started


def serve(module: str, descriptor: str) -> None:
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=listen, args=[requests], daemon=True).start()
    with open(int(descriptor), "r+b") as file:
        answer = import_module(module).answerer(file)
        while True:
            signal.alarm(IDLE_SECONDS)
            seconds, request = json.loads(requests.get())
            signal.alarm(int(seconds) + 2)  # in case the work never lets `listen` run
            print(json.dumps(answer(request)), flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
