import pytest

from engine.record import events as ev
from engine.record.options import Person
from engine.text.words import Refusal
from jobs.service import Actor, ThreadReply
from jobs.service.team_input import MOST_FOLLOW_UPS


async def test_mentions_under_a_debate_with_no_verdict_are_limited_and_edits_cost_nothing(runtime, service, begin):
    runtime.policy.debates_per_person_per_hour = MOST_FOLLOW_UPS + 1
    debate, ana = await begin(), Actor("slack:T1", Person(id="ana"), "C1")
    await runtime.store.append(debate, ev.Finished())

    async def mention(number, text):
        return await service.team_input.add_reply(ana, debate, ThreadReply(str(number), text, addressed=True), None)

    for number in range(MOST_FOLLOW_UPS):
        assert await mention(number, "Why?") and await mention(number, "Why not?")
    with pytest.raises(Refusal) as refused:
        await mention(MOST_FOLLOW_UPS, "And then?")
    assert refused.value.key == "refusal.many_additions" and len(debate.all(ev.FollowUpAsked)) == MOST_FOLLOW_UPS
