"""Asks a model what someone who wrote to Moot wants. The model sees their own words, and nothing else."""

from typing import Literal

from engine.prompts import fenced, prompt
from engine.record.options import Limits
from engine.speakers.base import Request
from engine.speakers.schema import Answer, Name, schema_for, several
from engine.text.plain import clean, clip
from engine.text.secrets import redact

LONGEST_MESSAGE = 8_000
Route = Literal["debate", "thread", "record", "help", "thanks", "unsure"]


class Routed(Answer):
    """Where a mention or a direct message goes."""

    route: Route
    topics: list[Name] = several("For record only: other words for the subject, in English.", 0, 5)


class Withdrawal(Answer):
    """Whether a mention in a debate's thread takes back something that its writer added."""

    withdraws: Literal["no", "last", "which"]


_PROMPTS: dict[type[Answer], str] = {Routed: "routing.route", Withdrawal: "routing.withdrawal"}


def request_for(kind: type[Answer], text: str, limits: Limits) -> Request:
    """Builds the request, with secrets removed from the message."""
    words, _ = redact(clean(text))
    message = fenced("team", clip(words, LONGEST_MESSAGE))
    return Request(
        system=prompt("routing.system").text,
        blocks=(message.text, prompt(_PROMPTS[kind]).text),
        schema=schema_for(kind, {}),
        name=kind.__name__,
        max_tokens=limits.reply_tokens,
        effort=limits.effort_for(kind.kind_of_step),
    )
