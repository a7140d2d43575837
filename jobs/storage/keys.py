"""Every name in Redis. docs/storage.md describes what each holds."""

from typing import Literal, NamedTuple

Purpose = Literal["run", "deliver", "timer"]
LOCAL = "local"  # the workspace of the terminal and MCP
RUN_QUEUE = "moot"
TIMER_QUEUE = "moot-timers"
WORKSPACES = "moot:workspaces"
SERVED_MODELS = "moot:served-models"


def platform_of(workspace: str) -> str:
    return workspace.partition(":")[0]


def delivery_queue(platform: str) -> str:
    return f"moot-{platform}"


def of_workspace(workspace: str, name: str) -> str:
    return f"moot:{workspace}:{name}"


def of_debate(workspace: str, debate: str, name: Literal["log", "meta", "keys", "posted"]) -> str:
    return of_workspace(workspace, f"debate:{debate}:{name}")


def due(queue: str) -> str:
    return f"moot:due:{queue}"


def rate(name: str) -> str:
    return f"moot:rate:{name}"


class Duty(NamedTuple):
    """Something that a debate is owed, and the queue that carries it."""

    queue: str
    workspace: str
    debate: str
    purpose: str

    @property
    def member(self) -> str:
        return "|".join(self[1:])

    @property
    def meta(self) -> str:
        return of_debate(self.workspace, self.debate, "meta")
