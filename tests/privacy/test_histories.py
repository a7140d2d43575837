"""Over random histories, no planted word reaches anyone who may not see it when it is sent, or outlasts its erasure.

MOOT_TEST_SEEDS=1-20 runs more histories.
"""

import asyncio
import os
import random

import pytest

from tests.deployment import RedisServer
from tests.privacy.history import History
from tests.privacy.parrot import parrot, planted_in
from tests.standins.loopback import until

FIRST, _, LAST = os.environ.get("MOOT_TEST_SEEDS", "1").partition("-")
SEEDS = range(int(FIRST), int(LAST or FIRST) + 1)
OPENING = ["keep_a_fact", "chat", "chat", "ask", "start", "go_on", "vote", "ask", "join", "ask", "start"]
MOVES = {"ask": 4, "start": 4, "go_on": 3, "reply": 3, "add_context": 2, "vote": 5, "follow_up": 1, "debate_again": 2}
MOVES |= {"keep_a_fact": 1, "erase_a_fact": 1, "withdraw": 4, "delete": 2, "join": 3, "leave": 1, "make_private": 1}
MOVES |= {"read": 3, "chat": 2, "unchat": 2}
LENGTH = 26


async def settled(history):
    for _ in range(2):
        await asyncio.sleep(0.15)
        await until(history.is_quiet)


def on_disk(redis):
    return "".join(path.read_bytes().decode("latin-1") for path in redis.folder.rglob("appendonly*") if path.is_file())


def left_on_disk(redis, witness):
    """Each erased word that is there, with what stands before it."""
    text = on_disk(redis)
    return [text[max(0, text.index(word) - 300) :][:320] for word in planted_in(text) & witness.erased]


@pytest.mark.timeout(600)
@pytest.mark.parametrize("seed", SEEDS)
async def test_no_planted_word_reaches_a_reader_who_may_not_see_it(deploy, models, platform, tmp_path, seed):
    parrot(models)
    platform.privileged_allowed = True
    async with RedisServer(tmp_path, "--rdbcompression", "no") as redis:
        moot = await deploy(platform, models, config="discord_message_content = true", REDIS_URL=redis.url)
        await moot.start()
        draws = random.Random(f"{platform.name} {seed}")
        history = History(await platform.new_team(), models, redis, draws)
        witness, made, planned = history.witness, [], list(OPENING)
        await history.begin()
        while len(made) < LENGTH:
            move = planned.pop(0) if planned else draws.choices(list(MOVES), list(MOVES.values()))[0]
            if await getattr(history, move)() is False:
                continue
            made.append(move)
            print(move)  # shown if it fails
            await settled(history)
            witness.check()
            assert not [text for text in witness.what_stands() if planted_in(text) & witness.erased], witness.erased
            if move in ("withdraw", "delete", "erase_a_fact", "unchat"):
                await until(lambda: not left_on_disk(redis, witness), explain=lambda: left_on_disk(redis, witness))
        await history.go_on()
        await settled(history)
        witness.check()

        exported = await moot.run("export")
        assert exported.code == 0 and not planted_in(exported.out) & witness.erased
        assert planted_in(exported.out) <= planted_in(on_disk(redis)) and witness.checked > 100
        assert '"level": "error"' not in moot.logs, moot.logs
