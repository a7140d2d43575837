"""Deletes what is older than the policy keeps."""

import logging

from engine import clock
from engine.record.options import DAY
from jobs.runtime import Runtime
from jobs.storage.attempts import half_deleted
from jobs.storage.parsing import Unreadable

log = logging.getLogger(__name__)


async def delete_expired(runtime: Runtime) -> None:
    """Deletes the debates that were opened before the retention period, unless they are still under way."""
    days = runtime.policy.retention_days
    if days is None:
        return
    for workspace in await runtime.workspaces.names():
        for entry in await runtime.indexes.oldest_first(workspace, until=clock.now() - days * DAY):
            try:
                if not await _under_way(runtime, workspace, entry.debate):
                    await runtime.delete(workspace, entry.debate)
            except Unreadable as unreadable:
                log.warning("retention passed over a debate: %s", unreadable, extra={"debate": entry.debate})


async def _under_way(runtime: Runtime, workspace: str, debate_id: str) -> bool:
    meta = await runtime.store.meta(workspace, debate_id)
    debate = await runtime.store.find(workspace, debate_id)
    if debate is None or half_deleted(debate, meta):
        return False
    return debate.phase in ("running", "voting")
