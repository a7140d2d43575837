"""A Redis that would lose debates, and one that is frozen."""

import asyncio
import signal

import pytest
from redis.exceptions import TimeoutError

from bot.app import durability
from jobs.storage.connection import Connection
from tests.deployment import RedisServer


async def test_nothing_is_stored_in_a_redis_with_no_append_only_file(deploy, redis, slack, models, tmp_path):
    await redis.client.config_set("appendonly", "no")
    moot = await deploy(slack, models, REDIS_URL=redis.url)
    assert (await moot.run("export", "backup.jsonl")).code == 0  # the way out stays open
    for command in (["serve"], ["worker"], ["mcp"], ["run", "Tabs or spaces?"], ["import", "backup.jsonl"]):
        ran = await moot.run(*command)
        assert ran.code == 2 and "`appendonly yes`" in ran.err and "MOOT_REDIS_MAY_LOSE_DATA=true" in ran.err, command
    assert "✗ Redis has no append-only file" in (await moot.run("doctor")).out

    moot.env["MOOT_REDIS_MAY_LOSE_DATA"] = "true"
    await moot.serve()


async def test_a_redis_that_would_evict_debates_is_refused(deploy, redis, models):
    await redis.client.config_set("maxmemory-policy", "allkeys-lru")
    assert durability.risks(await redis.client.info()) == {}  # it is never full
    await redis.client.config_set("maxmemory", "100mb")
    ran = await (await deploy(models, REDIS_URL=redis.url)).run("worker")
    assert ran.code == 2 and "`maxmemory-policy noeviction`" in ran.err


async def test_a_redis_that_will_not_say_is_accepted(deploy, models, tmp_path):
    async with RedisServer(tmp_path, "--appendonly", "no", "--rename-command", "INFO", "") as redis:
        assert (await (await deploy(models, REDIS_URL=redis.url)).worker()).returncode is None


@pytest.mark.parametrize(
    "info",
    [
        {"aof_enabled": 0, "connected_slaves": 1},
        {"aof_enabled": 0, "connected_slaves": 0, "loading": 1},
        {"redis_version": "7.2.0"},
    ],
)
def test_a_replica_a_redis_that_is_loading_or_a_report_without_persistence_is_no_risk(info):
    assert durability.risks(info) == {}


async def test_patience_with_a_frozen_redis_runs_out_by_the_clock(redis):
    connection = Connection(redis.url, patience=1, size=2)
    await connection.redis.ping()
    redis.process.send_signal(signal.SIGSTOP)
    failures = await asyncio.gather(
        connection.script("sweep", ["due", "queue"], 1, 1, ""),
        connection.redis.pipeline().get("vote").execute(),
        *(connection.redis.echo("earlier") for _ in range(5)),  # more than there are connections
        return_exceptions=True,
    )
    redis.process.send_signal(signal.SIGCONT)
    assert {(type(each), str(each)) for each in failures} == {(TimeoutError, "It gave no answer in 3 seconds.")}
    assert await asyncio.gather(connection.redis.echo("one"), connection.redis.echo("two")) == ["one", "two"]
    await connection.close()
