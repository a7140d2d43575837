"""What is particular to OpenAI's Responses API. The tests beside this file run over it too."""

import base64
from dataclasses import replace

import pytest

import engine
from engine.evaluation.trials import Solo
from engine.record.receipt import receipt
from engine.record.speakers import Usage
from engine.speakers.abilities import declared
from engine.speakers.base import Request, SpeakerError
from engine.speakers.endpoint import Endpoint, priced
from engine.speakers.hosted import connect
from engine.speakers.openai_chat import OpenAISpeaker
from engine.speakers.openai_responses import ResponsesSpeaker
from engine.speakers.schema import schema_for
from tests.engine.calls import may_call_first, speaking
from tests.files import picture
from tests.standins.models import KEY

GPT = "responses:gpt-6.2-sol"
PROSE = Request("Answer.", ("Which?",), {}, "Prose", effort="medium")


def test_openai_itself_is_reached_through_responses_and_a_base_url_through_chat_completions():
    assert type(engine.model("openai:gpt-6.2-sol")) is ResponsesSpeaker
    assert type(engine.model("openai:gpt-6.2-sol", base_url="http://127.0.0.1:1/v1")) is OpenAISpeaker
    assert declared(Endpoint(name="openai"), "gpt-6.2-sol", {}).tools == "native_with_schema"
    assert priced(Endpoint(name="mine", api="responses"), None, Usage(model="gpt-5.5", input_tokens=1_000)).cost


async def test_a_debate_calls_tools_natively_with_reasoning_and_a_strict_schema(chamber, models, caplog):
    total = [("sql", {"query": "SELECT sum(gpus) * 24 AS hours FROM S1"})]
    models.use_tools(lambda call: speaking(call) and may_call_first(call), total, times=2)
    debate = await chamber.hold("self-debate", models=(GPT,), tables=["day,gpus\nMon,4\nTue,5\nWed,12\n"])

    assert debate.verdict.missing == [] and receipt(debate).calls == len(models.calls) and caplog.messages == []
    assert {call.body["store"] for call in models.calls} == {False}
    informed = [call for call in models.calls if call.results]
    assert len(informed) == 2
    for call in informed:
        assert "504" in call.results[0] and call.body["input"][2]["encrypted_content"]
        assert call.body["text"]["format"]["strict"] and call.body["reasoning"] == {"effort": "medium"}
        assert {tool["strict"] for tool in call.body["tools"]} == {False}


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize(
    ("stop", "kind"),
    [
        ("refusal", "refused"),
        ("content_filter", "refused"),
        ("length", "cut_off"),
        ("abort", "broke_off"),
        ("server_error", "server"),
        ("rate_limit_exceeded", "rate_limited"),
        ("bio_policy", "refused"),
        ("invalid_image", "rejected"),
    ],
)
async def test_a_response_that_is_refused_incomplete_or_failed_is_no_answer(models, stop, kind, stream):
    endpoint = Endpoint(name="there", api="responses", base_url=f"{models.url}/v1", api_key=KEY)
    speaker = connect(endpoint, "gpt-test", can={"stream": stream})
    models.rule(stop=stop)
    with pytest.raises(SpeakerError) as raised:
        await speaker.speak(PROSE)
    await speaker.close()
    assert raised.value.kind == kind
    if stream:
        assert raised.value.usage.output_tokens


async def test_commentary_is_not_part_of_the_answer(chamber, models):
    models.rule(text="Take REST.")
    assert (await chamber.speaker(GPT).speak(PROSE)).text == "Take REST."


async def test_an_image_is_sent(chamber, models):
    image = picture()
    await chamber.speaker(GPT).speak(replace(PROSE, image=f"data:image/png;base64,{base64.b64encode(image).decode()}"))
    assert [call.images for call in models.calls] == [[("image/png", image)]]


async def test_an_effort_that_the_model_lacks_is_lowered(chamber, models):
    await chamber.speaker("responses:gpt-5.5").speak(replace(PROSE, effort="max"))
    assert [call.body["reasoning"]["effort"] for call in models.calls] == ["max", "xhigh"]


async def test_a_format_that_is_refused_is_lowered_step_by_step(chamber, models):
    models.rule(lambda call: "text" in call.body, status=400, error="Unsupported parameter: 'text.format'.")
    await chamber.speaker(GPT).speak(replace(PROSE, schema=schema_for(Solo, {})))
    formats = [call.body.get("text", {}).get("format", {}).get("type") for call in models.calls]
    assert formats == ["json_schema", "json_object", None]
