"""Shares a few places for heavy work fairly among workspaces, and among their debates or people."""

import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")


class Party(NamedTuple):
    workspace: str = ""
    member: str = ""  # a debate or a person


working_for: ContextVar[Party] = ContextVar("working_for")


class Job(NamedTuple):
    party: Party
    work: Callable[[], Any]
    future: Future[Any]


class Places:
    """Runs jobs in threads. A party gets a place only while more are free than it holds, so some stay for others."""

    def __init__(self, count: int) -> None:
        self._free = count
        self._held: Counter[Party | str] = Counter()
        self._waiting: list[Job] = []
        self._lock = threading.Lock()

    def submit(self, work: Callable[[], T]) -> Future[T]:
        """Queues the work for the party that is named in `working_for`."""
        job = Job(working_for.get(Party()), work, Future())
        with self._lock:
            self._waiting.append(job)
            self._admit()
        return job.future

    def _admit(self) -> None:
        while self._waiting and self._share(job := min(self._waiting, key=self._share)) < self._free:
            self._waiting.remove(job)
            if job.future.set_running_or_notify_cancel():
                self._free -= 1
                self._held += Counter([job.party, job.party.workspace])
                threading.Thread(target=self._run, args=[job], name="moot-place", daemon=True).start()

    def _share(self, job: Job) -> int:
        return self._held[job.party.workspace] + self._held[job.party]

    def _run(self, job: Job) -> None:
        try:
            job.future.set_result(job.work())
        except Exception as error:
            job.future.set_exception(error)
        with self._lock:
            self._free += 1
            self._held -= Counter([job.party, job.party.workspace])
            self._admit()
