"""Names Moot's keys in Redis. The names are part of the stored format.

A workspace is `slack:TEAM`, `discord:SERVER`, `discord:dm-CHANNEL`, or `local`. Its keys begin with `moot:WORKSPACE:`.

    debate:ID:log                  the journal, a list of JSON events
    debate:ID:texts                each source's text by its digest, a long one in pieces
    debate:ID:meta                 the phase, the leases, the count of runs that never ended, and owed erasures
    debate:ID:keys                 the keys of its events, so that a repeated append writes nothing
    debate:ID:posted               the delivery cursor: each post's message id
    all, running, voting, word:*   lists of debates, and the search index
    drawing-on:ORIGIN              the debates that drew on a debate, a standing fact or a channel
    thread:ID                      the debates that are held in a thread
    facts, settings                standing facts and settings, by channel; `*` is the whole workspace
    line                           the debates that run or wait to, in order
    usage:MONTH, spent, spent:*    usage by channel, totals for the caps, and what is set aside under them
    suggest, muted, installation   channels with offers, people who turned direct messages off, a Slack OAuth token
    draft:*, seen:ID               requests that await confirmation, and events already handled; these expire
"""

import re
from collections.abc import Iterable
from typing import Literal, get_args

DebateKey = Literal["log", "meta", "keys", "posted", "texts"]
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
    """Whose caps a workspace spends. Each Discord direct message is a workspace, and all of them share one budget."""
    return "discord:dm" if workspace.startswith("discord:dm-") else workspace


def delivery_queue(platform: str) -> str:
    return f"moot-{platform}"


def shared_queues(platforms: Iterable[str]) -> list[str]:
    """Those of `moot worker`, the most urgent first."""
    return [*map(delivery_queue, platforms), TIMER_QUEUE, RUN_QUEUE]


def of_workspace(workspace: str, name: str) -> str:
    return f"moot:{workspace}:{name}"


def of_debate(workspace: str, debate: str, name: DebateKey) -> str:
    return of_workspace(workspace, f"debate:{debate}:{name}")


def debate_in(key: str) -> tuple[str, str]:
    """The workspace and the id that `of_debate` was given."""
    workspace, _, rest = key.removeprefix("moot:").rpartition(":debate:")
    return workspace, rest.partition(":")[0]


def of_thread(workspace: str, thread: str) -> str:
    return of_workspace(workspace, f"thread:{thread}")


def drawing_on(workspace: str, origin: str) -> str:
    """The debates that draw on, or name, another debate or a standing fact."""
    return of_workspace(workspace, f"drawing-on:{origin}")


def all_of_debate(workspace: str, debate: str) -> list[str]:
    return [of_debate(workspace, debate, name) for name in get_args(DebateKey)]


def holds(spent: str, pool: str) -> tuple[str, str]:
    """Beside the counts of a budget: when each hold lapses, and its amounts."""
    return f"{spent}:{pool}:lapses", f"{spent}:{pool}:held"


def due(queue: str) -> str:
    return f"moot:due:{queue}"


def rate(name: str) -> str:
    return f"moot:rate:{name}"


def oauth_state(state: str) -> str:
    return f"moot:oauth:{state}"


def escaped(text: str) -> str:
    """For use in a SCAN pattern."""
    return re.sub(r"[\\*?\[\]]", r"\\\g<0>", text)
