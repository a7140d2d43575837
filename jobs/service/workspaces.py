"""What a workspace keeps besides its debates: usage, the channels that want suggestions, and drafts."""

import secrets
from collections import Counter, defaultdict

from jobs.runtime import Runtime
from jobs.service.actor import Actor
from jobs.storage import keys

DRAFT_SECONDS = 3_600


async def usage(runtime: Runtime, workspace: str, month: str) -> dict[str, Counter[str]]:
    """For each channel: debates, calls, tokens, microdollars, and calls with no known price."""
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for name, amount in (await runtime.redis.hgetall(keys.of_workspace(workspace, f"usage:{month}"))).items():
        channel, _, unit = name.rpartition("|")
        rows[channel][unit] = int(amount)
    return rows


async def set_suggestions(runtime: Runtime, actor: Actor, wanted: bool) -> None:
    change = runtime.redis.sadd if wanted else runtime.redis.srem
    await change(keys.of_workspace(actor.workspace, "suggest"), actor.channel)
    await runtime.redis.sadd(keys.WORKSPACES, actor.workspace)


async def wants_suggestions(runtime: Runtime, workspace: str, channel: str) -> bool:
    return bool(await runtime.redis.sismember(keys.of_workspace(workspace, "suggest"), channel))


async def first_sight(runtime: Runtime, actor: Actor) -> bool:
    """False for a request that the platform is sending again."""
    key = keys.of_workspace(actor.workspace, f"seen:{actor.request}")
    return bool(await runtime.redis.set(key, 1, nx=True, ex=DRAFT_SECONDS))


async def keep_draft(runtime: Runtime, workspace: str, draft: str) -> str:
    """Holds a request that awaits confirmation, for an hour. Returns its id."""
    draft_id = secrets.token_hex(8)
    await runtime.redis.set(keys.of_workspace(workspace, f"draft:{draft_id}"), draft, ex=DRAFT_SECONDS)
    return draft_id


async def read_draft(runtime: Runtime, workspace: str, draft_id: str) -> str | None:
    draft: str | None = await runtime.redis.get(keys.of_workspace(workspace, f"draft:{draft_id}"))
    return draft


async def drop_draft(runtime: Runtime, workspace: str, draft_id: str) -> None:
    await runtime.redis.delete(keys.of_workspace(workspace, f"draft:{draft_id}"))
