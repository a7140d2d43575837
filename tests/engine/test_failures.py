import asyncio

import pytest

from bot.views.thread import thread
from engine.record import events as ev
from engine.record.receipt import receipt
from engine.record.result import result
from engine.record.speakers import Usage
from engine.speakers.endpoint import Endpoint, Price, priced
from tests.chamber import until
from tests.engine.calls import briefing, first_answer, judging, made

GPT, CLAUDE = ("openai:gpt-test",), ("anthropic:claude-test",)
BRIEF = '{"decision": "Which?", "options": ["REST", "GraphQL"]}'
OPENING_CALLS = 4  # `quick` with one model begins with the brief and three answers, all at once


@pytest.mark.parametrize("provider", [GPT, CLAUDE])
@pytest.mark.parametrize(
    ("status", "remedy"), [(401, "Set a valid key"), (402, "Add credit"), (404, "Check the model's name")]
)
async def test_a_lasting_error_gives_its_remedy_and_no_retry(chamber, models, provider, status, remedy):
    models.rule(status=status)
    (error,) = result(await chamber.hold("quick", models=provider)).errors
    assert remedy in error and len(models.calls) == OPENING_CALLS


def chairs_offered(debate):
    post = next(entry.post() for entry in thread(debate) if entry.key == debate.failed.key)
    return [button.label for button in post.buttons if button.label.startswith("Let ")]


async def test_a_model_that_has_failed_for_good_is_named_and_not_offered_the_chair(chamber, models):
    models.rule(status=402)
    debate = await chamber.hold("cross-model")
    claude, gpt = result(debate).errors
    assert f"{CLAUDE[0]} has no credit" in claude and f"{GPT[0]} has no credit" in gpt
    assert chairs_offered(debate) == []


async def test_the_chair_is_not_offered_back_to_the_model_that_lost_it(chamber, models):
    models.rule(judging, status=402)
    debate = await chamber.hold("cross-model")
    assert chairs_offered(debate) == [f"Let {GPT[0]} rule"]
    debate.apply(ev.Retried(chair=debate.plan.lineup.models[1]))
    assert chairs_offered(await chamber.run(debate)) == [] and len(result(debate).errors) == 2
    debate.apply(ev.Retried())  # as after adding credit to either account
    assert chairs_offered(await chamber.run(debate)) == [f"Let {CLAUDE[0]} rule"]


@pytest.mark.parametrize("provider", [GPT, CLAUDE])
@pytest.mark.parametrize("status", [429, 500, 529])
async def test_a_passing_error_is_retried(chamber, models, provider, status):
    models.rule(times=1, status=status)
    assert (await chamber.hold("quick", models=provider)).phase == "voting"


@pytest.mark.parametrize(
    ("provider", "parameter"),
    [(GPT, "response_format"), (("openai:llama",), "max_completion_tokens"), (CLAUDE, "output_config")],
)
async def test_a_refused_parameter_is_dropped(chamber, models, provider, parameter):
    models.rule(lambda call: parameter in str(call.body), status=400, error=f"Unknown parameter: {parameter}")
    assert (await chamber.hold("quick", models=provider)).phase == "voting"
    later = [call for call in models.calls if not briefing(call) and call.round is None]
    assert len(later) == 3 and not any(parameter in str(call.body) for call in later)  # it is remembered


async def test_a_slow_answer_in_prose_does_not_bring_a_refused_format_back(chamber, models):
    models.rule(lambda call: "response_format" in call.body, status=400, error="Unknown parameter: response_format")
    slow = models.hold(first_answer)
    debate = chamber.open("self-debate", models=GPT)
    running = asyncio.create_task(chamber.run(debate))
    await until(lambda: "brief" in debate.steps)
    slow.gate.set()
    assert (await running).verdict
    assert all(briefing(call) for call in models.calls if "response_format" in call.body)


@pytest.mark.parametrize(("provider", "parameter"), [(GPT, "response_format"), (CLAUDE, "output_config")])
async def test_a_refused_answer_in_prose_does_not_cost_later_calls_their_schema(chamber, models, provider, parameter):
    models.rule(lambda call: first_answer(call) and len(made(models, first_answer)) <= 2, status=400)
    assert (await chamber.hold("self-debate", models=provider)).verdict
    assert all(call.body[parameter].get("type") != "json_object" for call in made(models, judging))


@pytest.mark.parametrize(
    "content",
    [f"<think>Hm, {{'a': 1}}</think>{BRIEF}", f"Sure!\n```json\n{BRIEF}\n```", [{"type": "text", "text": BRIEF}]],
)
async def test_the_replies_of_compatible_servers_are_understood(chamber, models, content):
    models.rule(briefing, message={"role": "assistant", "content": content})
    debate = await chamber.hold("quick", models=GPT)
    assert debate.brief.decision == "Which?" and receipt(debate).uncounted_calls == 1


@pytest.mark.parametrize(
    ("provider", "effect", "kind", "calls"),
    [
        (GPT, {"message": {"content": "", "reasoning_content": BRIEF}}, "empty", 2),
        (GPT, {"message": {"content": "I like REST."}}, "malformed", 2),
        (GPT, {"message": {"content": '{"a":' * 5_000}}, "malformed", 2),
        (GPT, {"message": {"content": None, "refusal": "No."}}, "refused", 1),
        (GPT, {"stop": "length"}, "cut_off", 2),
        (CLAUDE, {"stop": "max_tokens"}, "cut_off", 2),
        (CLAUDE, {"stop": "refusal"}, "refused", 1),
        (CLAUDE, {"stop": "model_context_window_exceeded"}, "too_long", 1),
    ],
)
async def test_an_unusable_reply_is_a_failure_and_is_still_on_the_receipt(
    chamber, models, provider, effect, kind, calls
):
    models.rule(**effect)
    debate = await chamber.hold("quick", models=provider)
    assert debate.last(ev.Failed).failures[0].kind == kind and receipt(debate).calls == calls * OPENING_CALLS


async def test_a_side_that_times_out_is_missing_and_neither_beaten_nor_in_dispute(chamber, models):
    models.rule(lambda call: call.side == "GraphQL", delay=30)
    sides = [{"side": side, "stance": f"Take {side}.", "leads_to": side} for side in ("REST", "GraphQL")]
    models.rule(judging, fields={"agreed": ["It matters."], "unresolved": [{"question": "Who?", "positions": sides}]})
    verdict = (await chamber.hold("cross-model", rounds=1, limits={"call_seconds": 4})).verdict
    assert verdict.missing == ["GraphQL"] and verdict.unresolved == verdict.agreed == []
    assert verdict.caveats[0].key == "verdict.silent"


async def test_retry_asks_again_only_for_what_failed(chamber, models):
    outage = models.rule(lambda call: call.round == 2, status=402)
    debate = await chamber.hold("cross-model")
    assert (debate.phase, len(debate.rounds)) == ("failed", 1)
    models.rules.remove(outage)
    debate.apply(ev.Retried())
    assert (await chamber.run(debate)).verdict.missing == [] and receipt(debate).calls == 13


def test_a_cost_is_known_or_absent_never_guessed():
    official, elsewhere = Endpoint(name="openai"), Endpoint(name="openai", base_url="http://127.0.0.1/v1")

    def cost(endpoint, model, price=None, **more):
        return priced(endpoint, price, Usage(model=model, input_tokens=1_000, output_tokens=100, **more)).cost

    assert cost(official, "gpt-5.5") > cost(official, "gpt-5.5", cache_read_tokens=900) > 0
    assert cost(elsewhere, "gpt-5.5") is None
    assert cost(official, "nobody-knows-this") is None
    assert cost(elsewhere, "any", Price(input=1, output=10)) == 0.002
    cached = Price(input=1, output=10, cache_read=0.1, cache_write=2)
    assert cost(elsewhere, "any", cached, cache_read_tokens=500, cache_write_tokens=500) == 0.00205
