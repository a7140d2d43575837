"""Keeps, beside a journal, who has answered, whose each answer is, and the wordings that await approval.

No export holds any of it, and it goes when the debate does.
"""

from engine.private_answers import reminders
from engine.record import events as ev
from engine.record.options import DAY
from engine.record.state import Debate
from jobs.storage import keys
from jobs.storage.connection import Connection

ASKING = "direct.asking"  # begins the delivery key of a direct message to someone who is asked
REMINDING = f"{ASKING}.reminder"  # and of one that goes only to those who have not answered
WORDING_SECONDS = 7 * DAY
_ANSWERED = "answered:"
_WRITER = "writer:"


def without_reminders(posted: dict[str, str]) -> dict[str, str]:
    """Takes the reminders out of a record of posts, since only those who had not answered got one."""
    return {key: entry for key, entry in posted.items() if not key.startswith(REMINDING)}


def past_reminders(debate: Debate) -> dict[str, str]:
    """Returns the reminders whose time has come as skipped posts, so that an import does not send them again."""
    due = reminders(debate)
    people = [person for fell in debate.all(ev.ReminderFell) for person in due.get(fell.due, [])]
    return {f"{REMINDING}:{person.id}/0": '{"last":true,"skipped":true}' for person in people}


class AnswerStore:
    """One debate's private records. People are given by their ids, and answers by their events' keys."""

    def __init__(self, connection: Connection, debate: Debate) -> None:
        self._redis = connection.redis
        self._log = keys.of_debate(debate.workspace, debate.id, "log")
        self._answers = keys.of_debate(debate.workspace, debate.id, "answers")
        self._wordings = keys.of_debate(debate.workspace, debate.id, "wordings")

    async def answered(self) -> set[str]:
        """Returns those who are no longer waited for."""
        fields = await self._redis.hkeys(self._answers)
        return {field.removeprefix(_ANSWERED) for field in fields if field.startswith(_ANSWERED)}

    async def note_answered(self, person: str) -> None:
        await self._keep(self._answers, {_ANSWERED + person: "1"})

    async def forget_answered(self, person: str) -> None:
        await self._redis.hdel(self._answers, _ANSWERED + person)

    async def writers(self) -> dict[str, str]:
        """Returns each answer's writer."""
        fields = await self._redis.hgetall(self._answers)
        return {field.removeprefix(_WRITER): person for field, person in fields.items() if field.startswith(_WRITER)}

    async def note_writers(self, writers: dict[str, str]) -> None:
        if writers:
            await self._keep(self._answers, {_WRITER + answer: person for answer, person in writers.items()})

    async def forget_writer(self, answer: str) -> None:
        await self._redis.hdel(self._answers, _WRITER + answer)

    async def wording(self, person: str) -> str | None:
        wording: str | None = await self._redis.hget(self._wordings, person)
        return wording

    async def keep_wording(self, person: str, wording: str) -> None:
        await self._keep(self._wordings, {person: wording}, WORDING_SECONDS)

    async def _keep(self, key: str, fields: dict[str, str], seconds: int = 0) -> None:
        async with self._redis.pipeline() as pipe:
            pipe.hset(key, mapping=fields)
            if seconds:
                pipe.expire(key, seconds)
            pipe.exists(self._log)
            *_, is_stored = await pipe.execute()
        if not is_stored:  # the debate was deleted meanwhile
            await self._redis.delete(key)
