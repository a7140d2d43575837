import pytest

import engine
from bot.views.ledger import ledger
from bot.views.words import words_for
from engine.materials.uploads import Upload, read_uploads
from engine.record.sources import for_storage
from engine.speakers.abilities import declared
from engine.speakers.endpoint import Endpoint
from engine.speakers.hosted import connect
from tests.files import SCAN, pdf, picture, placed
from tests.standins.models import KEY


@pytest.fixture
async def debate(models):
    speakers = []

    async def hold(files, *names):
        for name in names:
            speakers.append(connect(Endpoint(name="openai", base_url=f"{models.url}/v1", api_key=KEY), name))
        return await engine.debate("Alder or Birch?", speakers, mode="quick", files=files)

    yield hold
    for speaker in speakers:
        await speaker.close()


@pytest.mark.parametrize(
    ("model", "sees"),
    [(each, True) for each in ("claude-sonnet-5", "gpt-4o", "gpt-5.5", "gemini-3-pro", "qwen3-vl:8b")]
    + [(each, False) for each in ("gpt-oss:20b", "gpt-4", "o3-mini", "deepseek-chat", "llama3.1")],
)
def test_sight_is_declared_by_name_and_can_be_corrected(model, sees):
    assert declared(Endpoint(name="openai"), model, {}).images is sees
    assert declared(Endpoint(name="openai"), model, {"images": not sees}).images is not sees


async def test_a_scan_goes_once_to_the_model_that_sees_and_is_on_the_receipt(debate, models):
    models.rule(lambda call: call.images, text="Birch costs 55. password = hunter2hunter2")
    result = await debate({"scan.pdf": pdf(SCAN)}, "deepseek-chat", "gpt-test")
    assert [call.model for call in models.calls if call.images] == ["gpt-test"]
    assert "transcription of an image" in models.in_round(1)[0].prompt and models.asked("Birch costs 55")
    assert not models.asked("hunter2")
    assert "Transcriber" in [seat.seat for seat in result.receipt.seats] and result.receipt.calls == len(models.calls)
    assert "scan.pdf · p. 1 (OCR)" in result.model_dump_json()


async def test_with_no_model_that_sees_nothing_is_paid_for(debate, models):
    with pytest.raises(ValueError, match=r"shot\.png could not be read: none of the models here can see"):
        await debate({"shot.png": picture()}, "deepseek-chat")
    assert models.calls == []


async def test_a_failed_transcription_is_said_and_the_debate_goes_on(debate, models):
    models.rule(lambda call: call.images, status=400, error="Could not process image.")
    result = await debate({"shot.png": picture()}, "gpt-test")
    assert result.verdict and "could not be transcribed" in result.model_dump_json() and not models.asked("base64")


async def test_evidence_shows_what_was_read(chamber, models):
    models.rule(lambda call: call.images, text="Birch costs 55.")
    held = chamber.open("quick")
    held.opened.materials, texts = for_storage((await read_uploads([Upload("shot.png", picture())])).sources)
    chamber.texts |= texts
    shown = ledger(await chamber.run(held), words_for(held))
    assert [part.text for part in shown if part.kind == "code"] == ["Birch costs 55."]


# The slanted stroke is one that only a look can tell from a drawing.
ORDER = pdf(
    placed((9, 99, "Signed in May.")),
    placed((9, 120, "Cancel at will."), (9, 99, "The term is 36 months.")) + b"9 116 m 80 130 l S",
    placed((9, 99, "The end.")),
)


async def test_the_reading_of_a_page_takes_the_place_of_its_text(debate, models):
    models.rule(lambda call: call.images, text="[struck-out words left out]\nThe term is 36 months.")
    await debate({"order.pdf": ORDER}, "gpt-test")
    (look,) = [call for call in models.calls if call.images]
    assert "Cancel at will.\nThe term is 36 months." in look.prompt and "not looked at" not in look.prompt
    turn = models.in_round(1)[0].prompt
    assert "Signed in May.\n\n[Page 2]\n[A model's reading of this page" in turn
    assert "left out]\nThe term is 36 months.\n\n[Page 3]\nThe end." in turn
    assert "Cancel at will" not in turn and "not looked at" not in turn


@pytest.mark.parametrize(
    ("model", "reply", "note"),
    [
        ("deepseek-chat", {"text": "Unused."}, "pages of order.pdf was read, and their ticks, order, cells"),
        ("gpt-test", {"status": 400, "error": "Bad image."}, "order.pdf · p. 2 (OCR) could not be transcribed"),
        ("gpt-test", {"text": "Sorry."}, "order.pdf · p. 2 (OCR) could not be transcribed"),
    ],
)
async def test_a_page_that_nobody_read_keeps_its_text_and_is_named(debate, models, model, reply, note):
    models.rule(lambda call: call.images, **reply)
    result = await debate({"order.pdf": ORDER}, model)
    assert "[Page 2 was not looked at, so its text may mislead: a figure. Ticks, order," in models.in_round(1)[0].prompt
    assert note in result.model_dump_json()


async def test_pages_of_prose_cost_no_call(debate, models):
    await debate({"memo.pdf": pdf(placed((9, 99, "Birch costs 55.")))}, "gpt-test")
    assert models.asked("Birch costs 55.") and not any(call.images for call in models.calls)


async def test_a_reading_that_changes_a_figure_is_named(debate, models):
    models.rule(lambda call: call.images, text="Cancel at will.\nThe term is 63 months.")
    assert "own text has: 36." in (await debate({"order.pdf": ORDER}, "gpt-test")).model_dump_json()
