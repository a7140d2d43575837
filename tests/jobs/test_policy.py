import sys

import pytest

from engine.record.options import Options, Person
from engine.speakers.assistant import Assistant, AssistantSpeaker
from engine.text.words import Refusal
from jobs.service import LOCAL, Actor

QUESTION = "REST or GraphQL for our public API?"
PRICED = '[models."openai:gpt-test"]\nprice = { input = 1000, output = 1000 }\n'  # a dollar for 1,000 tokens


@pytest.mark.parametrize(("cap", "period"), [("daily_usd", "daily"), ("monthly_usd", "monthly")])
async def test_a_dollar_cap_stops_a_debate_and_the_next_one_costs_nothing(deploy, models, cap, period):
    moot = await deploy(models, config=f"{PRICED}[policy]\n{cap} = 0.01\n", MOOT_MODELS="openai:gpt-test")
    for _ in range(2):
        ran = await moot.run("run", QUESTION, "--mode", "quick", "--json")
        assert ran.code == 1
        assert f"{period} cap on spend" in ran.json["errors"][0]
        assert len(models.calls) == 1  # the one that met the cap


@pytest.mark.parametrize("allowed", [False, True])
async def test_an_assistant_speaks_in_chat_only_where_the_policy_allows_it(runtime, service, allowed):
    assistant = AssistantSpeaker("helper", Assistant(command=[sys.executable]))
    service.speakers.use_models([AssistantSpeaker("chair", Assistant(command=[sys.executable]))])
    service.speakers.use_machine_speakers([assistant])
    runtime.policy.machine_speakers_in_chat = allowed

    def seated(workspace):
        new = service.debates.prepare(Actor(workspace, Person(id="ana")), QUESTION, Options(speakers=["helper"]))
        return service.speakers.lineup(new.opened).named

    assert seated(LOCAL) == [assistant.ref]
    assert (assistant.ref in service.speakers.offer_in("slack:T1").lineup.offered) == allowed
    if allowed:
        assert seated("slack:T1") == [assistant.ref]
    else:
        with pytest.raises(Refusal, match="not one speaker"):
            seated("slack:T1")
