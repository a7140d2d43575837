"""What the MCP tools share: finding a table, waiting on it for a bounded time, and saying where it stands."""

import asyncio
import hashlib
import logging
import socket
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bot.local.machine import archive, archive_paths, local_actor
from bot.settings import speakers
from bot.settings.settings import Settings
from engine.record import events as ev
from engine.record import show
from engine.record.options import Options
from engine.record.result import result
from engine.record.sources import Materials
from engine.record.state import Debate
from engine.text.markdown import markdown
from engine.text.words import Refusal
from jobs.service.debates import Service

LONGEST_WAIT = 25  # clients commonly give up after 60 seconds, some after 30
Json = dict[str, Any]
log = logging.getLogger(__name__)


class Tables:
    def __init__(self, settings: Settings, service: Service) -> None:
        self.settings, self.service, self.actor = settings, service, local_actor()
        # The same for every server on this data folder, so that a restarted one takes up its tables.
        place = f"{socket.gethostname()} {settings.moot_data_dir.resolve()}"
        self.queue = f"moot-mcp-{hashlib.sha256(place.encode()).hexdigest()[:10]}"
        self.loading = asyncio.create_task(self._load_speakers())

    async def _load_speakers(self) -> None:
        """In the background, because the built-in model may have to be downloaded first."""
        self.find_assistants()
        self.service.runtime.roster.models = await asyncio.to_thread(speakers.models, self.settings, log.warning)

    def find_assistants(self) -> None:
        self.service.runtime.roster.others = speakers.machine_speakers(self.settings, own_machine=True)

    async def ready(self) -> None:
        if not (await asyncio.wait([self.loading], timeout=LONGEST_WAIT / 2))[0]:
            raise Refusal("refusal.downloading")
        self.loading.result()

    async def start(self, question: str, options: Options, materials: Materials, *, attended: bool) -> Debate:
        await self.ready()
        opened = self.service.draft(self.actor, question, options, materials)
        opened.attended = attended
        debate = await self.service.open(self.actor, opened, self.queue)
        if debate.phase == "open":
            await self.service.runtime.start(debate, None, self.queue)
        return debate

    async def active(self) -> list[Debate]:
        mine = [
            each
            for each in await self.service.finder.newest(self.actor, "running", 200)
            if each.opened.asker.id == self.actor.person.id
        ]
        return [debate for debate in mine if debate.plan.queue == self.queue]

    async def find(self, session_id: str | None) -> Debate:
        if session_id:
            return await self.service.look_up(self.actor, session_id)
        if len(active := await self.active()) != 1:
            raise Refusal("refusal.which_table", ids=", ".join(debate.id for debate in active) or "0")
        return active[0]

    async def wait(
        self, debate: Debate, seconds: float = LONGEST_WAIT, until: Callable[[Debate], bool] = lambda _: False
    ) -> Json:
        """Returns when the table ends, needs an answer or meets `until`, and at the latest after `seconds`."""
        deadline = time.monotonic() + min(seconds, LONGEST_WAIT)
        while debate.phase == "running" and not until(debate) and time.monotonic() < deadline:
            if debate.awaited and not debate.all(ev.WrapUpAsked):
                break
            await asyncio.sleep(0.1)
            debate = await self.service.get(self.actor, debate.id)
        return self.status(debate)

    def status(self, debate: Debate) -> Json:
        finished = debate.phase in ev.ENDED
        status: Json = {
            "session_id": debate.id,
            "topic": debate.question,
            "mode": debate.mode,
            "status": "finished" if finished else "awaiting_response" if debate.awaited else debate.phase,
            "rounds_done": len(debate.rounds),
            "turns_taken": len(turns_taken(debate)),
        }
        if debate.awaited:
            asked = debate.awaited[0]
            status["awaiting"] = {
                "speaker": str(asked.who),
                "question": asked.question,
                "options": asked.options,
                "said_this_round": markdown(asked.recap).strip(),
                "prompt_to_paste": asked.paste,
            }
            return status | {"next": "Answer with deliberation_respond; deliberation_history has the earlier rounds."}
        if debate.phase == "running":
            return status | {"next": "It goes on by itself. Call deliberation_status with wait_seconds to wait for it."}
        whole = result(debate)
        status |= whole.model_dump(mode="json", include={"errors", "receipt", "documents"})
        if debate.verdict:
            status |= {"choice": debate.verdict.choice, "verdict": markdown(show.verdict(debate.say, debate.verdict))}
        return status | ({"archive": list(map(str, self.file(debate)))} if finished else {})

    def file(self, debate: Debate) -> list[Path]:
        try:
            return archive(self.settings, debate)
        except OSError:
            log.exception("the archive cannot be written", extra={"debate": debate.id})
            return [path for path in archive_paths(self.settings, debate) if path.exists()]

    async def keep_archive(self) -> None:
        """Files the tables that finish while no client is asking."""
        watched: list[Debate] = []
        while True:
            active = await self.active()
            for debate in watched:
                self.file(debate)
            watched = active
            await asyncio.sleep(1)


def turns_taken(debate: Debate) -> list[ev.StepTaken]:
    return [step for step in debate.all(ev.StepTaken) if step.seat and not step.staff]
