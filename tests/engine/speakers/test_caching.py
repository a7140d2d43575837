import pytest

from engine.modes import all_modes
from engine.record.receipt import receipt
from tests.bench.caching import CLAUDE, GPT, debated, material, share_paid
from tests.engine.calls import judging, made


@pytest.mark.parametrize("gpt", [GPT, "responses:gpt-6.2-sol"])
async def test_three_rounds_pay_at_most_three_quarters_and_the_receipt_shows_how(chamber, models, gpt):
    spent = receipt(await debated(chamber, "cross-model", (CLAUDE, gpt)))
    assert spent.rounds_run == 3 and share_paid(models.calls, with_replies=True) <= 0.75
    assert spent.cache_write_tokens == sum(call.bill.written for call in models.calls) > 0
    assert spent.cache_read_tokens == sum(call.bill.read for call in models.calls) > spent.cache_write_tokens
    assert spent.input_tokens == sum(call.bill.tokens for call in models.calls)


@pytest.mark.parametrize("mode", all_modes())
async def test_whatever_is_written_to_a_cache_is_read_again(chamber, models, mode):
    await debated(chamber, mode)
    assert models.caches.never_read == 0 and share_paid(models.calls) <= 1


async def test_with_no_split_each_family_pays_for_the_material_once(chamber, models):
    models.agree = True
    await debated(chamber, "cross-model")
    reading = [call for call in models.calls if material()[:200] in call.prompt and call.tools]
    assert [call.bill.read > len(material()) // 4 for call in reading] == [False, False, True, True]
    assert models.caches.never_read == 0


async def test_a_reply_that_ignores_the_described_schema_is_asked_for_again_with_it_enforced(chamber, models):
    models.agree = True
    models.rule(judging, 1, fields={"choice": "Something else"})
    await debated(chamber, "cross-model")
    assert ["format" in call.body["output_config"] for call in made(models, judging)] == [False, True]


async def test_a_single_round_of_another_mode_writes_nothing(chamber, models):
    assert receipt(await debated(chamber, "agent-teams", rounds=1)).cache_write_tokens == 0
