from email.utils import formatdate
from time import time

import pytest

import engine
from engine.record import events as ev
from engine.record.receipt import receipt
from engine.record.result import result
from engine.speakers.errors import error_for, wait_asked
from tests.engine.calls import answering, judging, made
from tests.standins.model_rules import gemini_quota
from tests.standins.models import KEY

GPT, CLAUDE = ("openai:gpt-test",), ("anthropic:claude-test",)
RESPONSES = ("responses:gpt-test",)
OPENING_CALLS = 4


def wrapped(message="It failed.", **fields):
    return {"error": {"message": message, **fields}}


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (429, wrapped("You exceeded your current quota.", type="insufficient_quota"), "no_credit"),
        (429, wrapped(type="rate_limit_error", details={"error_code": "enforced_spend_limit_reached"}), "no_credit"),
        (400, wrapped("Your credit balance is too low.", type="invalid_request_error"), "no_credit"),
        (429, wrapped("Request too large for gpt-5.5 on tokens per min.", code="rate_limit_exceeded"), "over_rate"),
        (429, wrapped("Mind the context length and insufficient_quota.", code="rate_limit_exceeded"), "rate_limited"),
        (429, [wrapped("You exceeded your current quota.", code=429, status="RESOURCE_EXHAUSTED")], "rate_limited"),
        (429, [wrapped("Your prepayment credits are depleted.", status="RESOURCE_EXHAUSTED")], "no_credit"),
        (429, [wrapped("Your project has exceeded its monthly spending cap.", code=429)], "no_credit"),
        (429, gemini_quota("Day", 34), "daily_quota"),
        (429, gemini_quota("Minute", 34), "rate_limited"),
        (400, wrapped("Provider returned error", metadata={"raw": '{"error": "prompt is too long"}'}), "too_long"),
        (400, [wrapped(code=400, status="INVALID_ARGUMENT", details=[{"reason": "API_KEY_INVALID"}])], "bad_key"),
        (400, wrapped(code="context_length_exceeded"), "too_long"),
        (400, {"error": "The prompt is greater than the context length."}, "too_long"),
        (400, {"object": "error", "message": "This model's maximum context length is 8192 tokens."}, "too_long"),
        (400, wrapped(code="content_filter", innererror={"code": "ResponsibleAIPolicyViolation"}), "refused"),
        (404, wrapped(code="DeploymentNotFound"), "no_model"),
        (404, wrapped("model 'qwen' not found", type="api_error"), "no_model"),
        (404, wrapped("This model is only supported in v1/responses."), "not_for_chat"),
        (404, wrapped("Invalid URL (POST /v1/responses)"), "no_model"),
        (402, wrapped(code=402), "no_credit"),
        (402, wrapped(code=402, metadata={"limit_source": "openrouter_in_flight_budget"}), "rate_limited"),
        (200, wrapped(code=502), "server"),
        (200, wrapped(code=429), "rate_limited"),
        (200, wrapped(type="overloaded_error"), "server"),
        (200, wrapped("Output blocked by content filtering policy", type="invalid_request_error"), "refused"),
        (503, "", "server"),
        (405, "Method Not Allowed", "rejected"),
    ],
)
def test_an_error_is_classed_by_its_code(status, body, kind):
    assert error_for(status, body, {}).kind == kind


def test_a_wait_comes_in_seconds_in_milliseconds_or_as_a_date():
    assert wait_asked({"retry-after": "7"}) == 7
    assert wait_asked({"retry-after": "2", "retry-after-ms": "1500"}) == 1.5
    assert wait_asked({"retry-after": formatdate(time() + 3_600, usegmt=True)}) == pytest.approx(3_600, abs=60)
    assert wait_asked({"retry-after": "soon"}) == wait_asked({}) == 0


def test_gemini_gives_its_wait_in_the_body():
    assert error_for(429, gemini_quota("Minute", 34.5), {}).wait == 34.5


async def test_a_refusal_is_told_with_its_cause(chamber, models):
    models.rule(stop="refusal")
    (error,) = result(await chamber.hold("quick", models=CLAUDE)).errors
    assert "refused to answer" in error and "cyber" in error and "It could enable harm." in error


@pytest.mark.parametrize("reason", ["insufficient_system_resource", "abort"])
async def test_a_reply_that_the_server_gave_up_on_is_asked_for_again(chamber, models, reason):
    models.rule(answering, 1, stop=reason)
    assert (await chamber.hold("quick", models=GPT)).verdict and len(made(models, answering)) == 2


async def test_a_key_that_is_scoped_to_no_workspace_is_named_and_works_with_one(chamber, models):
    models.workspace = "wrkspc_01"
    (error,) = result(await chamber.hold("quick", models=CLAUDE)).errors
    assert "ANTHROPIC_WORKSPACE_ID" in error and len(models.calls) == OPENING_CALLS

    named = engine.model("anthropic:claude-named", api_key=KEY, base_url=models.url, workspace_id="wrkspc_01")
    chamber.stage.speakers[named.ref.name] = named
    assert (await chamber.hold("quick", models=(named.ref.name,))).verdict


async def test_no_credit_is_said_at_once_though_it_comes_as_a_rate_limit(chamber, models):
    models.rule(status=429, body=wrapped("You exceeded your current quota.", code="insufficient_quota"))
    (error,) = result(await chamber.hold("quick", models=GPT)).errors
    assert "has no credit" in error and len(models.calls) == OPENING_CALLS


async def test_a_model_that_moot_cannot_use_is_told_with_its_servers_words(chamber, models):
    models.rule(status=404, body=wrapped("This model is only supported in v1/responses."))
    (error,) = result(await chamber.hold("quick", models=GPT)).errors
    assert "not served through Chat Completions" in error and "only supported in v1/responses" in error


async def test_a_base_url_that_leads_to_a_web_page_is_named(chamber, models):
    models.rule(status=200, body="<html>Welcome</html>")
    assert "is not a model API" in result(await chamber.hold("quick", models=GPT)).errors[0]


@pytest.mark.parametrize("provider", [GPT, RESPONSES, CLAUDE])
@pytest.mark.parametrize("how", ["error", "hang up", "stall"])
async def test_half_a_stream_is_never_taken_for_a_reply(chamber, models, provider, how):
    models.rule(answering, 1, breaks=how)
    models.rule(answering, fields={"answer": "Take REST, whole."})
    debate = await chamber.hold("quick", models=provider, limits={"call_seconds": 3})
    assert debate.verdict.answer == "Take REST, whole." and len(made(models, answering)) == 2
    assert receipt(debate).interrupted_calls == 1
    if provider == CLAUDE:  # it reports what it read before it writes
        assert receipt(debate).input_tokens == sum(call.bill.tokens for call in models.calls)


@pytest.mark.parametrize("provider", [GPT, RESPONSES, CLAUDE])
async def test_the_time_limit_is_on_silence_and_not_on_the_whole_reply(chamber, models, provider):
    models.rule(judging, drip=0.5)  # seven events at the least
    debate = await chamber.hold("quick", models=provider, limits={"call_seconds": 2.5})
    assert debate.verdict and len(made(models, judging)) == 1


@pytest.mark.parametrize("provider", [GPT, RESPONSES, CLAUDE])
async def test_a_server_that_never_begins_times_out_and_the_calls_are_on_the_receipt(chamber, models, provider):
    models.hold(judging)
    debate = await chamber.hold("quick", models=provider, limits={"call_seconds": 2})
    assert debate.last(ev.Failed).failures[0].kind == "timeout" and receipt(debate).interrupted_calls == 2
