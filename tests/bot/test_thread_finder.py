"""The order in which a thread's messages are handled."""

import asyncio

import pytest
from redis.exceptions import ConnectionError

from bot.chat.thread_replies import ThreadFinder


@pytest.mark.parametrize("obstacle", ["no id yet", "no Redis"])
async def test_a_later_reply_does_not_overtake_one_that_had_to_wait(monkeypatch, obstacle):
    monkeypatch.setattr("bot.chat.thread_replies.RETRY_SECONDS", 0.01)
    finder = ThreadFinder()
    asleep = asyncio.Event()
    answers = [None] if obstacle == "no id yet" else [ConnectionError(), ConnectionError()]
    handled = []

    async def find():
        answer = answers.pop() if answers else "debate"
        if not answers:
            asleep.set()
        if isinstance(answer, Exception):
            raise answer
        return answer

    async def reply(text, steps):
        async with finder.debate("thread", find, ours=True, addressed=False) as debate:
            for _ in range(steps):
                await asyncio.sleep(0)
            handled.append((debate, text))

    first = asyncio.create_task(reply("We are two.", steps=20))
    await asleep.wait()
    await asyncio.gather(reply("No, three.", steps=0), first)
    assert handled == [("debate", "We are two."), ("debate", "No, three.")]


async def test_a_slow_reply_that_did_not_wait_holds_up_no_other():
    finder = ThreadFinder()

    async def find():
        return "debate"

    async with (
        asyncio.timeout(60),
        finder.debate("thread", find, ours=True, addressed=False) as slow,
        finder.debate("thread", find, ours=True, addressed=False) as quick,
    ):
        assert slow == quick == "debate"
