import json

import pytest

from engine.evaluation.trials import Solo
from engine.record.receipt import receipt
from engine.record.result import result
from engine.speakers import abilities
from engine.speakers.base import Request
from engine.speakers.endpoint import Endpoint
from engine.speakers.hosted import connect
from engine.speakers.schema import read_reply, schema_for
from engine.speakers.truncation import cut_by_ollama
from tests.engine.calls import answering, briefing, first_answer, judging, made, speaking
from tests.standins.model_rules import gemini_quota
from tests.standins.models import KEY

PAGE = "The partner API serves nested orders to some forty small shops. " * 50
KOREAN = "협력사들은 중첩된 주문내역을 마흔곳의 소규모 상점들에게 제공하고 있습니다.\n" * 1_500
FIGURES = "".join(f"{row},2026-03-{row % 28 + 1:02},Seoul,{row * 37 % 9_000}.50\n" for row in range(2_500))


@pytest.fixture
def served(chamber, models):
    """Makes the stand-in a server of this kind, and seats one model of it."""

    def seat(server, model, declared=True, key=KEY, **can):
        api, server = ("responses", "openai") if server == "responses" else ("openai", server)
        models.server = server
        kind = server if declared else None
        endpoint = Endpoint(name="there", api=api, base_url=f"{models.url}/v1", api_key=key, kind=kind)
        chamber.stage.speakers[f"there:{model}"] = connect(endpoint, model, can=can)
        return (f"there:{model}",)

    return seat


@pytest.mark.parametrize(
    ("url", "server"),
    [
        (None, "openai"),
        ("https://generativelanguage.googleapis.com/v1beta/openai/", "gemini"),
        ("https://openrouter.ai/api/v1", "openrouter"),
        ("https://acme.openai.azure.com/openai/v1", "azure"),
        ("http://localhost:11434/v1", "ollama"),
        ("https://api.deepseek.com", "deepseek"),
        ("https://openrouter.ai.example.com/v1", "other"),
    ],
)
def test_a_server_is_known_by_its_address(url, server):
    assert Endpoint(name="openai", base_url=url).server == server


@pytest.mark.parametrize(
    ("server", "model"),
    [
        ("openai", "gpt-6.2-sol"),
        ("openai", "gpt-5.5"),
        ("openai", "gpt-4.1"),
        ("responses", "gpt-6.2-sol"),
        ("responses", "gpt-5.5"),
        ("responses", "gpt-4.1"),
        ("azure", "prod-east"),
        ("gemini", "gemini-2.5-pro"),
        ("openrouter", "anthropic/claude-sonnet-5"),
        ("ollama", "qwen3:8b"),
        ("deepseek", "deepseek-flash"),
        ("vllm", "Qwen/Qwen3-8B"),
    ],
)
async def test_a_declared_server_refuses_nothing_that_moot_sends(chamber, models, served, server, model):
    debate = await chamber.hold("self-debate", models=served(server, model))
    spent = receipt(debate)
    assert debate.verdict.missing == [] and spent.calls == len(models.calls) and spent.uncounted_calls == 0
    assert all(call.body["stream"] for call in models.calls)


@pytest.mark.parametrize(("server", "model"), [("vllm", "Qwen/Qwen3-8B"), ("gemini", "gpt-5.6"), ("openai", "gpt-5")])
async def test_an_undeclared_server_is_learnt_from_its_objections(chamber, served, server, model):
    assert (await chamber.hold("self-debate", models=served(server, model, declared=False))).verdict.missing == []


async def test_openai_is_told_not_to_store_and_ollama_gets_the_limit_that_it_reads(chamber, models, served):
    await chamber.hold("quick", models=served("openai", "gpt-6.2-sol"))
    assert {call.body["store"] for call in models.calls} == {False}
    models.calls.clear()
    await chamber.hold("quick", models=served("ollama", "qwen3:8b"))
    assert {(call.body["max_tokens"], "store" in call.body) for call in models.calls} == {(8_000, False)}


async def test_a_bad_key_at_gemini_is_named_though_it_comes_as_a_bad_request(chamber, served):
    (error,) = result(await chamber.hold("quick", models=served("gemini", "gemini-2.5-pro", key="wrong"))).errors
    assert "refused the API key" in error


@pytest.mark.parametrize("declared", [True, False])
async def test_a_prompt_that_ollama_cut_is_named_with_the_remedy(chamber, served, declared):
    debate = await chamber.hold("quick", models=served("ollama", "qwen3:8b", declared), sources=[PAGE * 12])
    (error,) = result(debate).errors
    assert "read only 2,050 tokens" in error and "OLLAMA_CONTEXT_LENGTH" in error


def test_figures_that_only_just_overflow_are_noticed_and_a_prompt_that_fits_is_not_doubted():
    figures = "123456,654321\n" * 2_400  # 33,600 tokens where each digit is one, and 14,400 where three are
    assert cut_by_ollama(figures, 16_386)
    assert not any(cut_by_ollama(figures, read) for read in (14_400, 16_384, 33_600))


@pytest.mark.parametrize("text", [KOREAN, FIGURES], ids=["Korean", "CSV"])
@pytest.mark.parametrize(("context", "declared"), [(32_768, True), (32_768, False), (30_000, True)])
async def test_a_cut_is_noticed_in_any_script(chamber, models, served, text, context, declared):
    models.ollama_context = context
    seated = served("ollama", "qwen3:8b", declared)
    (error,) = result(await chamber.hold("quick", models=seated, sources=[text[:60_000]])).errors
    assert f"read only {context // 2 + 2:,} tokens" in error
    assert (await chamber.hold("quick", models=seated, sources=[text[:20_000]])).verdict


async def test_a_prompt_beyond_the_window_of_vllm_is_named_with_the_remedy(chamber, served):
    (error,) = result(await chamber.hold("quick", models=served("vllm", "Qwen/Qwen3-8B"), sources=[PAGE * 12])).errors
    assert "lower its material_chars" in error and "maximum model length of 8192" in error


@pytest.mark.parametrize("server", ["openai", "responses", "gemini", "anthropic"])
async def test_thinking_is_on_the_receipt_wherever_the_server_counts_it(chamber, models, served, server):
    models.rule(judging, thinking=5_000)
    seated = ("anthropic:claude-test",) if server == "anthropic" else served(server, "any")
    spent = receipt(await chamber.hold("quick", models=seated))
    assert spent.thinking_tokens == 5_000
    assert spent.output_tokens == 5_000 + sum(len(call.reply) // 4 for call in models.calls)


async def test_openrouter_names_its_own_price(chamber, models, served):
    spent = receipt(await chamber.hold("quick", models=served("openrouter", "acme/unheard-of")))
    assert spent.cost_usd == pytest.approx(0.002 * len(models.calls))


async def test_each_kind_of_step_has_its_effort_and_a_setting_changes_it(chamber, models):
    seated, limits = ("anthropic:claude-sonnet-5-5", "openai:gpt-6.2-sol"), {"ruling": "high", "answer": "default"}
    await chamber.hold("cross-model", models=seated, limits={"effort": limits})

    def efforts(step):
        bodies = [call.body for call in made(models, step)]
        return {body.get("reasoning_effort") or body.get("output_config", {}).get("effort") for body in bodies}

    steps = (briefing, first_answer, speaking, judging, answering)
    assert list(map(efforts, steps)) == [{"low"}, {"medium"}, {"medium"}, {"high"}, {None}]


async def test_a_model_that_does_not_think_gets_no_effort(chamber, models):
    debate = await chamber.hold("quick", models=("anthropic:claude-haiku-4-5-20251001", "openai:gpt-4.1"))
    assert receipt(debate).calls == len(models.calls)


async def test_an_operator_can_declare_what_a_model_does(chamber, models, served):
    assert (await chamber.hold("quick", models=served("openai", "own", output="text", stream=False))).verdict
    assert not any({"response_format", "stream"} & call.body.keys() for call in models.calls)


async def test_anthropic_gets_the_same_schemas_in_every_debate(chamber, models):
    for question in ("Tabs or spaces?", "Kafka or SQS?"):
        await chamber.hold("self-debate", question, models=("anthropic:claude-test",))
    schemas = {json.dumps(call.body["output_config"]) for call in made(models, judging)}
    assert len(schemas) == 1 and 'exactly one of: ["Kafka","SQS"]' in "".join(call.prompt for call in models.calls)


@pytest.mark.parametrize("model", ["anthropic:claude-sonnet-5-5", "there:gpt-6.2-sol"])
async def test_a_bad_request_that_names_no_parameter_changes_nothing(chamber, models, served, caplog, model):
    served("openai", "gpt-6.2-sol")
    await chamber.hold("self-debate", models=(model,))
    before = [sorted(call.body) for call in models.calls]
    models.rule(speaking, 1, status=400, error="Could not process the request.")
    await chamber.hold("self-debate", models=(model,))
    models.calls.clear()
    await chamber.hold("self-debate", models=(model,))
    assert sorted(sorted(call.body) for call in models.calls) == sorted(before) and caplog.messages == []
    assert "cache" in json.dumps(made(models, speaking)[0].body["messages"])


async def test_a_downgrade_is_logged_and_expires(chamber, models, served, caplog, monkeypatch):
    seated = served("openai", "gpt-6.2-sol")
    objection = models.rule(lambda call: "reasoning_effort" in call.body, status=400, error="No 'reasoning_effort'.")
    await chamber.hold("quick", models=seated)
    assert "reasoning_effort" not in models.calls[-1].body and "response_format" in models.calls[-1].body
    assert caplog.messages == ["there:gpt-6.2-sol objects to a parameter, so for an hour it has effort = False"]

    models.rules.remove(objection)
    an_hour_on = abilities.monotonic() + abilities.LOWERED_SECONDS
    monkeypatch.setattr(abilities, "monotonic", lambda: an_hour_on)
    await chamber.hold("quick", models=seated)
    assert models.calls[-1].body["reasoning_effort"] == "medium"


async def test_sonnet_is_asked_to_think_before_it_rules_but_not_over_a_chore(chamber, models):
    await chamber.hold("self-debate", models=("anthropic:claude-sonnet-5-5",))
    for step, thinks in ((speaking, True), (judging, True), (answering, True), (briefing, False)):
        assert {call.thinks for call in made(models, step)} == {thinks}


async def test_deepseek_is_sent_the_effort(chamber, models, served):
    await chamber.hold("quick", models=served("deepseek", "deepseek-flash"))
    assert [call.body.get("reasoning_effort") for call in made(models, briefing)] == ["low"]


async def test_an_option_with_a_quotation_mark_keeps_its_schema(chamber, models, served, caplog):
    (name,) = served("openai", "gpt-6.2-sol")
    choices = {"choice": ['Buy 27" monitors', "A laptop each"]}
    request = Request("Choose.", ("Which?",), schema_for(Solo, choices), "Solo", choices=choices)
    reply = await chamber.stage.speakers[name].speak(request)
    assert read_reply(Solo, reply.text, choices).choice == 'Buy 27" monitors'
    assert [call.body["response_format"]["type"] for call in models.calls] == ["json_schema"] and caplog.messages == []


async def test_an_effort_that_a_model_lacks_is_lowered_for_that_call_alone(chamber, models, served, caplog):
    limits = {"effort": {"first": "max"}}
    debate = await chamber.hold("self-debate", models=served("openai", "gpt-5.5"), limits=limits)
    assert {call.body.get("reasoning_effort") for call in made(models, first_answer) if call.reply} == {"xhigh"}
    assert {call.body.get("reasoning_effort") for call in made(models, judging)} == {"medium"}
    assert debate.verdict and caplog.messages == []


async def test_a_thinking_level_that_gemini_lacks_is_left_to_it_and_the_others_are_still_sent(chamber, models, served):
    seated = served("gemini", "gemini-3-pro")
    for _ in range(2):
        assert (await chamber.hold("quick", models=seated)).verdict
    assert [call.body.get("reasoning_effort") for call in made(models, briefing)] == ["low", "low"]


@pytest.mark.parametrize("step", [briefing, judging])
async def test_a_schema_that_is_too_complex_goes_in_the_prompt_for_that_call_alone(chamber, models, caplog, step):
    def held(call):
        return "format" in call.body.get("output_config", {})

    models.rule(lambda call: step(call) and held(call), status=400, error="Schema is too complex for compilation.")
    assert (await chamber.hold("quick", models=("anthropic:claude-test",))).verdict
    assert [held(call) for call in made(models, answering)] == [True] and caplog.messages == []


async def test_a_parameter_that_has_worked_is_not_given_up_over_one_objection(chamber, models):
    models.rule(judging, 1, status=400, error="Something in 'response_format' will not do.")
    assert (await chamber.hold("quick", models=("openai:gpt-test",))).verdict
    assert [call.body["response_format"]["type"] for call in made(models, answering)] == ["json_schema"]


async def test_gemini_stopping_halfway_for_its_filter_is_a_refusal(chamber, models, served):
    models.rule(stop="content_filter: PROHIBITED_CONTENT")
    (error,) = result(await chamber.hold("quick", models=served("gemini", "gemini-2.5-pro"))).errors
    assert "refused to answer" in error and "PROHIBITED_CONTENT" in error


async def test_a_spent_day_at_gemini_is_named_at_once(chamber, models, served):
    models.rule(status=429, body=gemini_quota("Day", 0.001))
    (error,) = result(await chamber.hold("quick", models=served("gemini", "gemini-2.5-pro"))).errors
    assert "quota for the day" in error and len(made(models, briefing)) == 1
