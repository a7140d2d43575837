"""Whose request it is: the team's own, or another organisation's in a shared channel."""

from dataclasses import dataclass
from typing import Any, Self

from slack_bolt.async_app import AsyncBoltContext

from bot.slack.directory import Profile


@dataclass(frozen=True)
class Organisation:
    team: str  # the workspace that the request is served for
    ids: frozenset[str]  # of the workspace, and of its Enterprise Grid

    @classmethod
    def serving(cls, context: AsyncBoltContext) -> Self:
        """The one whose token answers. A payload from a shared channel may name the sender's workspace instead."""
        installed = context.authorize_result
        assert installed and installed.team_id
        in_our_grid = installed.enterprise_id and context.enterprise_id == installed.enterprise_id
        team = context.team_id if in_our_grid and context.team_id else installed.team_id
        return cls(team, frozenset(filter(None, [team, installed.team_id, installed.enterprise_id])))

    def has(self, profile: Profile, body: dict[str, Any]) -> bool:
        """By the sender's profile, and by the payload where Slack gave none."""
        return bool(self.ids & (profile.belongs_to or {_team_of_sender(body)}))


def _team_of_sender(body: dict[str, Any]) -> str:
    event = body.get("event", {})
    named = event.get("user_team") or event.get("team") or body.get("user", {}).get("team_id")
    return str(named or body.get("team_id"))
