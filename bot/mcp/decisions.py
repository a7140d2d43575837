"""The MCP tool that searches the log of decisions."""

from typing import Annotated

from pydantic import Field

from bot.local.user import local_actor
from bot.mcp.tables import Json
from bot.views.lists import doubts_about
from bot.views.words import words_for
from engine.record.decision_text import account
from engine.text.dates import day_of
from engine.text.words import Words
from jobs.service import LOCAL, Listed, Service

INDEXING_SECONDS = 10


class DecisionLog:
    def __init__(self, service: Service) -> None:
        self._decisions = service.decisions
        self._debates = service.debates

    async def decision_search(
        self,
        query: Annotated[
            str,
            Field(description="A plain question, or some words. Empty: the newest decisions."),
        ] = "",
        limit: Annotated[int, Field(description="The most to return.", ge=1, le=50)] = 5,
        workspace: Annotated[
            str,
            Field(description="A chat workspace, such as slack:T0123 or discord:456, for its public channels."),
        ] = LOCAL,
    ) -> Json:
        """Find what was decided before, and how it turned out. Try it before you debate a question again."""
        actor = local_actor(workspace)
        # The client's model is no operator. It gets this folder's debates, or those of a chat's public channels.
        audience = actor.everyone if workspace == LOCAL else self._debates.any_member(workspace)
        if query.strip():
            await self._decisions.prepare_search(actor, INDEXING_SECONDS)
            found = await self._decisions.find_with_verdict(actor, query, limit, audience)
        else:
            found = await self._decisions.newest(actor, limit, audience)
        answer: Json = {"decisions": [_decision(each) for each in found.listed]}
        if workspace != LOCAL and (found.incomplete or not found.listed):
            answer["note"] = "Only public channels are searched, which takes the platform's token to tell."
        if doubts := doubts_about(words_for(actor.person), found):
            answer["warning"] = " ".join(each.text for each in doubts)
        if found.unreadable:
            answer["unreadable"] = [str(each) for each in found.unreadable]
        return answer


def _decision(listed: Listed) -> Json:
    debate = listed.debate
    verdict = listed.debate.verdict
    return {
        "id": debate.id,
        "question": debate.corrected_question,
        "title": debate.title,
        "asked_on": day_of(debate.opened.at),
        "status": debate.phase,
        "recommendation": verdict and verdict.model_dump(include={"choice", "decision", "reasons", "conditions"}),
        "warnings": [Words().text(each) for each in debate.caveats(verdict)] if verdict else [],
        "outcome": account(debate),
        "url": listed.url,
    }
