"""The name of every key in Redis."""

import re
from collections.abc import Iterable
from typing import Literal, get_args

DebateKey = Literal["log", "meta", "keys", "posted", "texts", "answers", "wordings"]
LOCAL = "local"  # the workspace of the terminal and MCP
RUN_QUEUE = "moot"
TIMER_QUEUE = "moot-timers"
WORKSPACES = "moot:workspaces"
FAMILIES = "moot:families"
SPENT = "moot:spent"
CHAT_SPENT = "moot:spent:chat"
ADMISSIONS = "moot:admissions"
FIRST_INSTALL = "moot:first-install"
WORKERS = "moot:workers"
OUTAGES = "moot:outages"
UPGRADED = "moot:upgraded"
COMPACT = "moot:compact"
PROBE = "moot:probe"


def platform_of(workspace: str) -> str:
    return workspace.partition(":")[0]


def budget_of(workspace: str) -> str:
    """The workspace whose caps this one spends. All Discord direct messages share one budget."""
    return "discord:dm" if workspace.startswith("discord:dm-") else workspace


def delivery_queue(platform: str) -> str:
    return f"moot-{platform}"


def shared_queues(platforms: Iterable[str]) -> list[str]:
    """The queues that `moot worker` serves, the most urgent first."""
    return [*map(delivery_queue, platforms), TIMER_QUEUE, RUN_QUEUE]


def of_workspace(workspace: str, name: str) -> str:
    return f"moot:{workspace}:{name}"


def of_debate(workspace: str, debate: str, name: DebateKey) -> str:
    return of_workspace(workspace, f"debate:{debate}:{name}")


def debate_in(key: str) -> tuple[str, str]:
    """The workspace and the debate id in a key that `of_debate` made."""
    workspace, _, rest = key.removeprefix("moot:").rpartition(":debate:")
    return workspace, rest.partition(":")[0]


def of_thread(workspace: str, thread: str) -> str:
    return of_workspace(workspace, f"thread:{thread}")


def drawing_on(workspace: str, origin: str) -> str:
    """The key of the debates that draw on, or name, another debate or a standing fact."""
    return of_workspace(workspace, f"drawing-on:{origin}")


def all_of_debate(workspace: str, debate: str) -> list[str]:
    return [of_debate(workspace, debate, name) for name in get_args(DebateKey)]


def holds(spent: str, pool: str) -> tuple[str, str]:
    """The keys of a budget's holds: when each lapses, and its amounts."""
    return f"{spent}:{pool}:lapses", f"{spent}:{pool}:held"


def due(queue: str) -> str:
    return f"moot:due:{queue}"


def rate(name: str) -> str:
    return f"moot:rate:{name}"


def oauth_state(state: str) -> str:
    return f"moot:oauth:{state}"


def escaped(text: str) -> str:
    """Escapes text for a SCAN pattern."""
    return re.sub(r"[\\*?\[\]]", r"\\\g<0>", text)
