"""`moot` processes forked from one that has done the imports, which take seconds and would be most of the suite."""

import asyncio
import gc
import multiprocessing
import os
import signal
import sys

from bot.cli import main

PRELOADED = ["pytest", "_pytest.config", __name__, "tests.preloaded"]
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(PRELOADED)
gc.set_threshold(50_000)  # as `moot` does, here and in the tests' own process: the SDKs' heap takes long to scan


def _become_moot(arguments, env, folder, streams):
    gc.freeze()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND if number else os.O_RDONLY), number)
    sys.stdin = os.fdopen(0, encoding="utf-8")
    sys.stdout = os.fdopen(1, "w", 1, encoding="utf-8")
    sys.stderr = os.fdopen(2, "w", 1, encoding="utf-8", errors="backslashreplace")
    sys.argv = ["moot", *arguments]
    main()


class Forked:
    """As much of asyncio's Process as the tests use. `streams` are the paths of stdin, stdout and stderr."""

    def __init__(self, arguments, env, folder, streams):
        self._process = _CONTEXT.Process(target=_become_moot, args=(arguments, env, folder, streams))
        self._process.start()
        self.pid = self._process.pid

    @property
    def returncode(self):
        return self._process.exitcode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    async def wait(self):
        while self.returncode is None:
            await asyncio.sleep(0.02)
        return self.returncode
