import asyncio
import signal

import aiohttp
from redis import Redis
from rq import Queue, Worker

from tests.standins.loopback import free_port, until

QUESTION = "REST or GraphQL for our public API?"
WHOLE = ["Brief", "Round 1", "Round 2", "Round 3", "Verdict", "Will pa", "What do"]


async def test_after_kill_9_another_worker_finishes_with_nothing_repeated(deploy, redis, models, slack, discord):
    moot = await deploy(slack, discord, models, REDIS_URL=redis.url)
    _, first = await moot.start()
    rebuttal = models.hold(lambda call: call.round == 2)
    teams = [await platform.new_team() for platform in (slack, discord)]
    cards = [await team.ask("ana", QUESTION, mode="cross-model") for team in teams]
    for team, card in zip(teams, cards, strict=True):
        await team.sees(card, "Round 1")
    await until(lambda: rebuttal.hits == 4)
    with Redis.from_url(redis.url) as plain:
        assert Queue("moot", plain).started_job_registry.count == 2 and Worker.count(plain) == 1

    discord.nonce_seconds = 0  # as after a long outage
    await moot.stop(first, signal.SIGKILL)
    rebuttal.gate.set()
    await moot.worker()
    for team, card in zip(teams, cards, strict=True):
        await team.sees(card, "What do we decide?")
        assert [heading[:7] for heading in team.headings(card)] == WHOLE
    assert len(models.calls) == 2 * (13 + 2)  # only the calls that were under way are made again
    assert discord.connections == 1  # workers open no gateway connection


async def test_a_worker_killed_between_a_post_and_its_record_does_not_cause_a_double(deploy, redis, models, platform):
    moot = await deploy(platform, models, REDIS_URL=redis.url)
    _, first = await moot.start()
    platform.nonce_seconds = 0
    platform.on_post = lambda message: "Round 1" in message.text and first.returncode is None and first.kill()
    team = await platform.new_team()
    card = await team.ask("ana", QUESTION, mode="cross-model")
    await first.wait()
    await moot.worker()
    await team.sees(card, "What do we decide?")
    assert [heading[:7] for heading in team.headings(card)] == WHOLE


async def test_sigterm_lets_calls_under_way_reach_the_journal(deploy, redis, models, slack):
    moot = await deploy(slack, models, REDIS_URL=redis.url)
    _, first = await moot.start()
    opening = models.hold(lambda call: call.round == 1)
    card = await (team := await slack.new_team()).ask("ana", QUESTION, mode="cross-model")
    await until(lambda: opening.hits == 2)
    first.terminate()
    await until(lambda: "handing over" in first.log.read_text())
    opening.gate.set()
    assert await first.wait() == 0 and len(models.calls) == 6
    await moot.worker()
    await team.sees(card, "Verdict")
    assert len(models.calls) == 13


async def test_a_busy_workspace_waits_in_line_and_a_quiet_one_does_not(deploy, redis, models, slack):
    moot = await deploy(
        slack, models, REDIS_URL=redis.url, MOOT_CONCURRENCY="4", MOOT_METRICS_PORT=(port := str(free_port()))
    )
    await moot.worker()
    del moot.env["MOOT_METRICS_PORT"]
    await moot.serve()
    slow = models.hold(lambda call: "Busy" in call.prompt)
    busy, quiet = await slack.new_team(), await slack.new_team()
    cards = [await busy.ask("ana", f"Busy question {n}?", await busy.new_channel(), mode="quick") for n in range(6)]
    await quiet.sees(await quiet.ask("bo", QUESTION, mode="quick"), "Verdict")
    await busy.shows(cards[-1], "Waiting for its turn")
    await until(lambda: slow.hits >= 2 * 3)
    assert slow.hits == 2 * 3

    slow.gate.set()
    for card in cards:
        await busy.sees(card, "Verdict")
    async with aiohttp.ClientSession() as session, session.get(f"http://127.0.0.1:{port}/metrics") as response:
        assert 'moot_debates_total{phase="voting"} 7.0' in await response.text()
    assert '"debate": "' in moot.logs and not any(text in moot.logs for text in ("Busy question", "xoxb", "test-key"))


async def test_a_cap_holds_across_workers_and_policy_refuses_clearly(deploy, redis, models, slack):
    team = await slack.new_team()
    config = "[policy]\ndaily_tokens = 6000\ndebates_per_person_per_hour = 3\n"
    config += f'channels = ["{team.channel}"]\nmodels = ["openai:gpt-test"]'
    moot = await deploy(slack, models, config=config, REDIS_URL=redis.url)
    await asyncio.gather(moot.start(), moot.worker())
    await (await team.debate("ana", QUESTION, await team.new_channel())).told("not allowed in this channel")
    await (await team.debate("ana", QUESTION, mode="cross-model")).told("needs models from two makers")
    models.delay = 0.3
    cards = [await team.ask("ana", QUESTION, mode="self-debate") for _ in range(3)]
    await (await team.debate("ana", QUESTION)).told("limit of 3 an hour")
    for card in cards:
        await team.sees(card, "daily cap on tokens was reached")
    spent = await redis.client.hgetall(f"moot:{team.workspace}:spent")
    assert 6_000 <= max(map(int, spent.values())) < 6_000 + 2_000  # at most one call past it
    assert {call.model for call in models.calls} == {"gpt-test"}
