"""What the MCP tools share: finding a table, waiting on it for a bounded time, and saying where it stands."""

import asyncio
import logging
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from bot.local.archive import archive, archive_paths
from bot.local.user import local_actor
from bot.settings import speakers
from bot.settings.settings import Settings
from bot.views.card import progress
from bot.views.verdict import answer_parts, verdict_details
from bot.views.votes import ballot_parts
from bot.views.words import words_for
from engine.record import ballots
from engine.record import events as ev
from engine.record.options import Options, Person
from engine.record.result import result
from engine.record.sources import Materials
from engine.record.state import Debate
from engine.record.verdict import Verdict
from engine.record.writer import Writer
from engine.text.markdown import markdown
from engine.text.words import Refusal
from jobs.service import Found, Service, StorageError

LONGEST_WAIT = 25  # clients commonly give up after 60 seconds, some after 30
MOST_LISTED = 200
# A step that has a round's number and a seat's letter. Format 1 had the round's name between them.
_TURN = re.compile(r"r?\d+:(?:[\w.]+:)?[A-Z](?::tools\d+)?")
_ASK_THE_USER = (
    "Put `open_questions` to the user, unless you know the answers, and never guess. "
    "Give the `answers` to deliberation_respond, with this `session_id`."
)
Json = dict[str, Any]
log = logging.getLogger(__name__)


class Tables:
    def __init__(self, settings: Settings, service: Service) -> None:
        self.settings = settings
        self.service = service
        self.actor = local_actor()
        self.queue = service.workers.mcp_queue(settings.moot_data_dir)
        self.loading = asyncio.create_task(self._load_speakers())

    async def _load_speakers(self) -> None:
        """Loads the speakers. It runs in the background, because the built-in model may have to be downloaded."""
        self.find_assistants()
        self.service.speakers.use_models(await asyncio.to_thread(speakers.models, self.settings, log.warning))

    def find_assistants(self) -> None:
        self.service.speakers.use_machine_speakers(speakers.machine_speakers(self.settings, own_machine=True))

    async def ready(self) -> None:
        """Waits for the speakers to load, and raises a Refusal if that takes too long."""
        await asyncio.wait([self.loading], timeout=LONGEST_WAIT / 2)
        if not self.loading.done():
            raise Refusal("refusal.downloading")
        self.loading.result()

    async def start(
        self, question: str, options: Options, materials: Materials, informants: list[Person], *, attended: bool
    ) -> Debate:
        await self.ready()
        debates = self.service.debates
        new = debates.prepare(self.actor, question, options, materials, attended=attended, informants=informants)
        debate = await debates.open(self.actor, new, self.queue)
        if debate.phase == "open":
            await debates.start(debate, None, self.queue)
        return debate

    async def newest(self, name: Literal["all", "running"]) -> Found:
        return await self.service.debates.newest(self.actor, name, MOST_LISTED)

    async def active(self) -> list[Debate]:
        return self.own(await self.newest("running"))

    def own(self, running: Found) -> list[Debate]:
        """Picks out this user's tables on this machine."""
        return [
            debate
            for debate in running.debates
            if debate.opened.asker.id == self.actor.person.id and debate.plan.queue == self.queue
        ]

    async def find(self, session_id: str | None) -> Debate:
        """Returns the table with this id, or with none the only active one."""
        if session_id:
            return await self.service.debates.find(self.actor, session_id)
        if len(active := await self.active()) != 1:
            raise Refusal("refusal.which_table", ids=", ".join(debate.id for debate in active) or "0")
        return active[0]

    async def wait(
        self, debate: Debate, seconds: float = LONGEST_WAIT, until: Callable[[Debate], bool] = lambda _: False
    ) -> Json:
        """Returns the table's status when it ends, needs an answer or meets `until`, or after `seconds`."""
        deadline = time.monotonic() + min(seconds, LONGEST_WAIT)
        while _is_running(debate) and not until(debate) and time.monotonic() < deadline:
            if debate.open_inquiry or (debate.awaited and not debate.all(ev.WrapUpAsked)):
                break
            await asyncio.sleep(0.1)
            debate = await self.service.debates.get(self.actor, debate.id)
        return self.status(debate)

    def status(self, debate: Debate) -> Json:
        """Describes where a table stands and what the client should do next. Archives it if it has ended."""
        status: Json = {
            "session_id": debate.id,
            "topic": debate.question,
            "mode": debate.mode,
            "status": _status_name(debate),
            "rounds_done": len(debate.rounds),
            "turns_taken": len(turns_taken(debate)),
        }
        if debate.awaited:
            asked = debate.awaited[0]
            status["awaiting"] = {
                "speaker": str(asked.who),
                "question": words_for(debate).text(asked.question),
                "options": asked.options,
                "said_this_round": markdown(Writer(debate).sections(asked.recap)).strip(),
                "prompt_to_paste": asked.paste,
            }
            return status | {"next": "Answer with deliberation_respond; deliberation_history has the earlier rounds."}
        if debate.open_inquiry:
            return status | {"open_questions": debate.unanswered, "next": f"{_ASK_THE_USER} The debate waits."}
        if debate.phase == "running" and debate.outages:
            status["delay"] = progress(debate, words_for(debate)).text
        if _is_running(debate):
            return status | {"next": "It goes on by itself. Call deliberation_status with wait_seconds to wait for it."}
        whole = result(debate)
        status |= whole.model_dump(mode="json", include={"open_questions", "errors", "receipt", "documents"})
        if debate.unanswered:
            status["next"] = f"These could change the verdict. {_ASK_THE_USER}"
        if debate.failed and debate.failed.absent:
            status["next"] = f"A side was not heard. To go on without it: moot resume {debate.id} --go-on"
        if debate.verdict:
            status |= {"choice": debate.verdict.choice, "verdict": _verdict_text(debate, debate.verdict)}
        if debate.phase in ev.ENDED:
            status["archive"] = [str(path) for path in self._archive(debate)]
        return status

    def _archive(self, debate: Debate) -> list[Path]:
        try:
            return archive(self.settings, debate)
        except OSError:
            log.exception("the archive cannot be written", extra={"debate": debate.id})
            return [path for path in archive_paths(self.settings, debate) if path.exists()]

    async def keep_archive(self) -> None:
        """Archives the tables that finish while no client is asking.

        It never raises, since that would end the worker.
        """
        watched: list[Debate] = []
        while True:
            try:
                earlier = watched
                watched = await self.active()
                for debate in earlier:  # the worker appends to these same objects
                    self._archive(debate)
            except StorageError:
                log.warning("Redis is out of reach")
            except Exception:
                log.exception("the archive could not be kept")
            await asyncio.sleep(1)


def _verdict_text(debate: Debate, verdict: Verdict) -> str:
    """Writes the verdict as Markdown: the answer, the points that only the user can settle, and then its details."""
    parts = answer_parts(debate, verdict)
    parts += [each for ballot in ballots.ballots(debate)[:-1] for each in ballot_parts(debate, ballot)]
    return markdown(parts + verdict_details(debate, verdict) if verdict.answer else parts)


def _is_running(debate: Debate) -> bool:
    """Whether its verdict is still to come, or is being weighed against an answer."""
    return debate.phase == "running" or bool(debate.unweighed)


def _status_name(debate: Debate) -> str:
    if debate.awaited or debate.open_inquiry:
        return "awaiting_response"
    if _is_running(debate):
        return "running"
    return "finished" if debate.phase in ev.ENDED else debate.phase


def turns_taken(debate: Debate) -> list[ev.StepTaken]:
    """The speeches in rounds, failed ones included. First answers and calls of tools do not count."""
    turns = [step for step in debate.steps.values() if _TURN.fullmatch(step.step) and not step.calls_tools]
    return sorted(turns, key=lambda step: step.at)
