"""What a judge reads and a verdict holds is what the speakers meant to say."""

import json

import pytest

from engine.record.speakers import Usage
from engine.record.state import Debate
from engine.speakers.endpoint import Endpoint, Price, priced
from engine.speakers.model_names import family_of, without_own_name
from engine.speakers.replies import without_thinking
from engine.speakers.schema import read_reply
from engine.steps.schemas import Turn
from tests.engine.calls import first_answer, judging, made, naming_options, speaking

GPT = ("openai:gpt-test",)
THINKING = [
    "<think>%s</think>",
    "<thinking>\n%s\n</thinking>\n",
    "<thought>%s</thought>",
    "[THINK]%s[/THINK]",
    "<|channel>thought\n%s<channel|>",
    "<|channel|>analysis<|message|>%s<|end|><|start|>assistant<|channel|>final<|message|>",
    "%s\n</think>\n\n",
    'The 27" one? ```json\n%s\n```</think>',
    "<think>I end with `</think>`.</think>\n<thinking>%s</thinking>",
    "<think>use the ` char, %s</think>",
    "<think>I should not print </think> yet. %s</think>",
    "%s </think> ",
]
BILL = "Claude Team: $4,000 a year\nGemini Business: $2,500 a year"
CUT = "Which subscriptions should we cut?"


def ruling(choice):
    return json.dumps({"choice": choice, "decision": f"Take {choice}."})


@pytest.mark.parametrize("thinking", THINKING)
def test_thinking_is_no_part_of_a_reply(thinking):
    for reply in (ruling("REST"), "Take REST.\n\nIt is `simple`."):
        assert without_thinking(thinking % ruling("GraphQL") + reply) == reply


@pytest.mark.parametrize(
    "text", ["<thinking>Take {}", "<|channel>thought\nHm", "Hm.</think>", "<think>a</think><think>b"]
)
def test_thinking_alone_is_no_reply(text):
    assert without_thinking(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        '{"headline": "Cut all before </think>, and \\"<think>\\" too.", "points": ["[/THINK]"]}',
        'Strip `<think>…</think>`, or split at "</think>".',
        "A <think> tag is harmless.",
        "Use Postgres. The parser must strip everything before </think> or the draft leaks.",
        "Wrap it in <thinking> tags, and close with </thinking> before the answer.",
        'Template:\n```\n<thinking>\n{"steps": 1}\n</thinking>\n```\nUse this.',
        "My take: keep it.\n<thinking> tags are cheap.\nMore.",
    ],
)
def test_a_reply_about_the_markers_is_kept_whole(text):
    assert without_thinking(text) == text


@pytest.mark.parametrize("form", ["%s\n<think>%s</think>", "%s\n<think>\n%s"])
def test_a_draft_after_the_reply_is_no_part_of_it(form):
    assert without_thinking(form % (ruling("REST"), ruling("GraphQL"))) == ruling("REST")


@pytest.mark.parametrize("piece", ["<think>", "</think>", "a<think>", "```\n", "<think>a</think>", ', "'])
def test_a_reply_is_found_after_much_repetition(piece):
    assert without_thinking(f"{piece * 30_000}.</think>Take REST.").endswith("Take REST.")


def test_a_draft_with_no_markers_gives_way_to_the_reply_after_it():
    text = 'thought\n{"headline": "Draft."} No.\n{"headline": "Final.", "points": []}\nAs in {"headline": "x"}.'
    assert read_reply(Turn, text, {}).headline == "Final."


async def test_a_draft_becomes_neither_the_verdict_nor_the_first_take(chamber, models):
    models.rule(first_answer, text="Let me see, {maybe} GraphQL.\n</think>\nTake REST.")
    models.rule(judging, message={"content": f"<thinking>{ruling('GraphQL')}</thinking>{ruling('REST')}"})
    debate = await chamber.hold("self-debate", models=GPT, rounds=1)
    assert debate.verdict.choice == "REST"
    assert "Take REST." in repr(debate.events) and "Let me see" not in repr(debate.events)


@pytest.mark.parametrize("brought", [{"sources": [BILL]}, {"tables": ["tool,fee\nClaude,4000\nGemini,2500"]}])
async def test_the_judge_reads_a_vendor_that_the_team_brought_and_not_who_spoke(chamber, models, brought):
    models.rule(speaking, fields={"headline": "As ChatGPT, I see that the Claude line is $4,000."})
    await chamber.hold("cross-model", CUT, rounds=1, **brought)
    assert "As [a model], I see that the Claude line is $4,000." in made(models, judging)[-1].prompt


async def test_the_judge_reads_names_that_only_a_speaker_brought_up(chamber, models):
    said = "Cursor runs Claude and GPT-5, and Gemma knows its grok patterns."
    models.rule(speaking, fields={"headline": said})
    await chamber.hold("cross-model", "Copilot or Cursor?", rounds=1)
    assert said in made(models, judging)[-1].prompt


async def test_a_vendor_that_a_first_answer_recommends_can_become_an_option(chamber, models):
    models.rule(first_answer, text="I am Claude, made by Anthropic. Buy Gemini.")
    await chamber.hold("cross-model", "Which assistant should we buy?", rounds=1)
    assert "I am [a model]. Buy Gemini." in made(models, naming_options)[0].prompt


@pytest.mark.parametrize(
    "said",
    [
        "As Claude I disagree.",
        "I'm GPT-5.5 and I disagree.",
        "As an AI model trained by OpenAI, I disagree.",
        "Speaking as Anthropic's Claude, no.",
        "I was made by Anthropic.",
        "No.\n— Claude",
        "저는 클로드입니다.",
    ],
)
def test_a_speakers_own_name_is_hidden(said):
    assert "[a model]" in without_own_name(said)
    assert not any(name in without_own_name(said) for name in ("Claude", "GPT", "OpenAI", "Anthropic", "클로드"))


@pytest.mark.parametrize(
    "said",
    ["As Claude costs more, cut it.", "As Claude, Gemini and GPT overlap, keep one.", "Tools such as Claude, I think."],
)
def test_a_name_that_is_not_the_speakers_own_stays(said):
    assert without_own_name(said) == said


@pytest.mark.parametrize(
    ("model", "family"),
    [
        ("Qwen/Qwen2.5-72B-Instruct-GPTQ", "qwen"),
        ("TheBloke/Yi-34B-GPTQ", "yi"),
        ("Qwen3-14B-Claude-Opus-Distill", "qwen"),
        ("DeepSeek-R1-Distill-Qwen-32B", "deepseek"),
        ("llama.cpp/mistral-small", "mistral"),
        ("mistralai/pixtral-large", "mistral"),
        ("openai/gpt-oss-120b", "gpt"),
        ("openai/o3-mini", "gpt"),
    ],
)
def test_a_models_family_is_its_maker(model, family):
    assert family_of(model) == family


@pytest.mark.parametrize("plan", ["Merge the rotas", "Keep two rotas"])
async def test_the_advocate_defends_the_plan_whatever_the_draw(chamber, models, plan):
    models.rule(naming_options, fields={"options": ["Keep two rotas", "Merge the rotas"]})
    models.rule(lambda call: call.asks_for("plan"), fields={"plan": plan})
    for seed in "abc":
        debate = chamber.open("agent-teams", f"plan: {plan}", rounds=1)
        debate.opened.seed = seed
        advocate, critic, _ = (await chamber.run(debate)).rounds[0].speeches
        assert advocate.assigned == plan != critic.assigned


async def test_a_stress_test_that_an_earlier_release_began_keeps_its_sides(chamber, models):
    models.rule(lambda call: call.asks_for("plan"), fields={"plan": "(no plan)"})
    held = await chamber.hold("agent-teams", rounds=2)
    begun = held.events[1 : held.events.index(held.rounds[0]) + 1]
    resumed = await chamber.run(Debate(held.opened, [each for each in begun if getattr(each, "step", "") != "plan"]))
    assert resumed.verdict and resumed.rounds[1].speeches[0].assigned == held.rounds[0].speeches[0].assigned


def test_a_search_has_its_fee_under_a_price_of_the_operators_own():
    usage = priced(Endpoint(name="openai"), Price(input=1, output=1), Usage(input_tokens=1_000, searches=2))
    assert usage.cost == pytest.approx(0.021)


async def test_with_no_plan_a_draw_gives_the_advocate_an_option(chamber, models):
    models.rule(lambda call: call.asks_for("plan"), fields={"plan": "(no plan)"})
    defended = set()
    for seed in "abc":
        debate = chamber.open("agent-teams", rounds=1)
        debate.opened.seed = seed
        defended.add((await chamber.run(debate)).rounds[0].speeches[0].assigned)
    assert defended == {"REST", "GraphQL"}
