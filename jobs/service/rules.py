"""Checks that several parts of the service share: who may act, the hourly limit, and typed text."""

import re

from engine.record import events as ev
from engine.record.options import LONGEST_CONTEXT, Person
from engine.record.state import Debate
from engine.steps.options import distinct
from engine.text.plain import clean
from engine.text.secrets import redact
from engine.text.words import Refusal
from jobs.limits import rates
from jobs.limits.policy import Policy
from jobs.runtime import Runtime
from jobs.service.actor import Actor
from jobs.storage import keys
from jobs.storage.store import WrongPhase

LONGEST_OPTION = 80
_BULLET = re.compile(r"^\s*([-*•]|\d[.)])\s+")


def is_admin(policy: Policy, actor: Actor) -> bool:
    """Whether the actor is an admin: one that the policy lists or, if it lists none, one of the platform's."""
    return actor.operator or (actor.person.id in policy.admins if policy.admins else actor.admin)


def require_admin(policy: Policy, actor: Actor) -> None:
    if not is_admin(policy, actor):
        raise Refusal("refusal.not_admin")


def require_admin_here(policy: Policy, actor: Actor) -> None:
    """Refuses anyone who may not change this channel's settings. In their direct messages, everyone may."""
    if not actor.direct:
        require_admin(policy, actor)


async def advises(actor: Actor, debate: Debate) -> bool:
    """Whether the actor's vote is only advice. A guest's or an outsider's is, unless a member named them as a voter."""
    named = any(voter.id == actor.person.id for voter in debate.options.voters)
    return (debate.opened.by_a_guest or not named) and await actor.is_guest()


def require_owner(policy: Policy, actor: Actor, asker: Person) -> None:
    """Refuses anyone but the asker and the admins."""
    if actor.person.id != asker.id and not is_admin(policy, actor):
        raise Refusal("refusal.not_owner", name=str(asker))


def require_phase_for(debate: Debate, event: type[ev.Event]) -> None:
    """Refuses if the debate's phase does not allow this kind of event."""
    if debate.phase not in event.during:
        raise WrongPhase(debate)


def hourly_rate(policy: Policy, actor: Actor) -> rates.Rate | None:
    most = policy.debates_per_person_per_hour
    if not most or actor.workspace == keys.LOCAL:
        return None
    return rates.Rate(f"{actor.workspace}:person:{actor.person.id}", 3_600 / most, most)


async def count_against_hourly_limit(runtime: Runtime, actor: Actor) -> None:
    rate = hourly_rate(runtime.policy, actor)
    if rate and (wait := await rates.book(runtime.connection, [rate], within=0)):
        raise Refusal("refusal.rate", limit=rate.burst, minutes=int(wait // 60) + 1)


def checked_text(text: str, limit: int = LONGEST_CONTEXT, *, optional: bool = False) -> str:
    """Returns typed text cleaned and without secrets, or refuses it as empty or too long."""
    text = clean(text).strip()
    if len(text) > limit:
        raise Refusal("refusal.long_text", length=f"{len(text):,}", limit=f"{limit:,}")
    if not text and not optional:
        raise Refusal("refusal.no_text")
    return redact(text)[0]


def checked_lines(typed: str) -> list[str]:
    """Splits typed text into checked lines, without their bullets or numbers."""
    lines = [_BULLET.sub("", line).strip() for line in checked_text(typed, optional=True).splitlines()]
    return [line for line in lines if line]


def checked_choices(typed: str) -> list[str]:
    """Reads a debate's options, typed one a line."""
    return distinct(checked_text(line, LONGEST_OPTION) for line in checked_lines(typed))
