import pytest

from engine.modes import all_modes
from engine.record.receipt import receipt
from tests.bench.caching import CLAUDE, GPT, debated, share_paid


@pytest.mark.parametrize("gpt", [GPT, "responses:gpt-6.2-sol"])
async def test_three_rounds_pay_at_most_three_quarters_and_the_receipt_shows_how(chamber, models, gpt):
    spent = receipt(await debated(chamber, "cross-model", (CLAUDE, gpt), argue=True))
    assert spent.rounds_run == 3 and share_paid(models.calls, with_replies=True) <= 0.75
    assert spent.cache_write_tokens == sum(call.bill.written for call in models.calls) > 0
    assert spent.cache_read_tokens == sum(call.bill.read for call in models.calls) > spent.cache_write_tokens
    assert spent.input_tokens == sum(call.bill.tokens for call in models.calls)


@pytest.mark.parametrize("mode", all_modes())
async def test_whatever_is_written_to_a_cache_is_read_again(chamber, models, mode):
    await debated(chamber, mode)
    assert models.caches.never_read == 0 and share_paid(models.calls) <= 1


async def test_a_single_round_writes_nothing(chamber, models):
    assert receipt(await debated(chamber, "cross-model", rounds=1)).cache_write_tokens == 0
