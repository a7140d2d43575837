"""Redis as a host offers it: behind TLS, with few connections, and at an address that moves to a new primary."""

import asyncio
import subprocess
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest
from redis import Redis
from rq import Queue, Worker

from jobs.storage import pools
from jobs.storage.connection import Connection
from tests.deployment import RedisServer
from tests.standins.loopback import free_port, until
from tests.standins.proxy import Forwarder

QUESTION = "REST or GraphQL for our public API?"
WHOLE = ["Brief", "Round 1", "Round 2", "Round 3", "Verdict", "Will pa", "What do"]


@pytest.fixture
async def self_signed(tmp_path):
    """The port of a Redis with a self-signed certificate."""
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=redis -addext subjectAltName=IP:127.0.0.1"
    command = ["openssl", *request.split(), "-keyout", "key.pem", "-out", "cert.pem"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    options = f"--tls-port {(port := free_port())} --tls-cert-file cert.pem --tls-key-file key.pem"
    async with RedisServer(tmp_path, *options.split(), "--tls-auth-clients", "no"):
        yield port


async def test_a_self_signed_certificate_is_refused_with_both_remedies_and_each_works(deploy, self_signed, models):
    moot = await deploy(models, REDIS_URL=f"rediss://127.0.0.1:{self_signed}/0?client_name=moot")
    assert "MOOT_REDIS_SELF_SIGNED=true" in (await moot.run("worker")).err
    assert "SSL_CERT_FILE" in (await moot.run("doctor")).out
    for remedy in ({"MOOT_REDIS_SELF_SIGNED": "true"}, {"SSL_CERT_FILE": "cert.pem"}):
        assert (await moot.run("doctor", **remedy)).code == 0


async def test_a_dyno_debates_over_tls_within_its_connections(deploy, self_signed, slack, models):
    async with Forwarder(self_signed) as for_web, Forwarder(self_signed) as for_worker:
        moot = await deploy(slack, models, DYNO="web.1", MOOT_REDIS_SELF_SIGNED="true", MOOT_REDIS_CONNECTIONS="6")
        moot.env["REDIS_URL"] = f"rediss://127.0.0.1:{for_web.port}"
        await moot.serve()
        moot.env["REDIS_URL"] = f"rediss://127.0.0.1:{for_worker.port}"
        await moot.worker()
        teams = [await slack.new_team() for _ in range(12)]
        cards = await asyncio.gather(*(team.ask("ana", QUESTION, mode="quick") for team in teams))
        for team, card in zip(teams, cards, strict=True):
            await team.sees(card, "What do we decide?")
        assert for_web.most_at_once <= 3 and for_worker.most_at_once <= 6
        assert '"level": "warning"' not in moot.logs, moot.logs


async def test_a_dyno_embeds_no_redis(deploy, slack, models, tmp_path):
    ran = await (await deploy(slack, models, DYNO="web.1", MOOT_DATA_DIR="")).run("serve")
    assert ran.code == 2 and "Set REDIS_URL" in ran.err and not (tmp_path / "data").exists()


@pytest.fixture
async def pair(tmp_path):
    """A primary and its replica behind one address."""
    async with AsyncExitStack() as stack:
        servers = []
        for name in ("old", "new"):
            (tmp_path / name).mkdir()
            server = RedisServer(tmp_path / name, "--repl-diskless-sync-delay", "0")
            servers.append(await stack.enter_async_context(server))
        old, new = servers
        address = await stack.enter_async_context(Forwarder(old.port))
        await new.client.replicaof("127.0.0.1", old.port)

        async def says(server, **expected):
            return expected.items() <= (await server.client.info("replication")).items()

        def demote():
            with Redis.from_url(old.url) as plain:
                plain.execute_command("FAILOVER")

        async def move_address():
            """Only after the old primary has refused writes."""
            await until(lambda: says(new, role="master"))
            await until(lambda: refusals(old))
            address.target = new.port

        await until(lambda: says(new, master_link_status="up"))
        await old.client.set("replicated", 1)
        await until(lambda: new.client.get("replicated"))
        url = f"redis://127.0.0.1:{address.port}"
        yield SimpleNamespace(url=url, new=new, demote=demote, move_address=move_address)


async def refusals(server):
    return (await server.client.info("errorstats")).get("errorstat_READONLY")


@pytest.mark.parametrize("during", ["a call", "a post"])
async def test_a_failover_loses_and_doubles_nothing(deploy, pair, models, platform, during):
    moot = await deploy(platform, models, REDIS_URL=pair.url)
    processes = await moot.start()
    platform.nonce_seconds = 0
    rebuttal = models.hold(lambda call: call.round == 2)
    card = await (team := await platform.new_team()).ask("ana", QUESTION, mode="cross-model")
    await until(lambda: rebuttal.hits == 2)
    if during == "a call":
        pair.demote()
    else:
        platform.on_post = lambda message: message.text.startswith("Round 2") and pair.demote()
    rebuttal.gate.set()
    await pair.move_address()

    ballot = await team.sees(card, "What do we decide?")
    assert [heading[:7] for heading in team.headings(card)] == WHOLE and len(models.calls) == 13
    await (await team.click("bo", ballot, "REST")).told("Your vote")
    await team.sees(await team.ask("cy", "Tabs or spaces?", mode="quick"), "Verdict")  # through RQ, from end to end
    with Redis.from_url(pair.new.url) as plain:
        await until(lambda: Queue("moot", plain).started_job_registry.count == 0)
        assert Worker.count(plain) == 1 and Queue("moot", plain).failed_job_registry.count == 0
    assert [process.returncode for process in processes] == [None, None] and await moot.health()
    assert '"level": "error"' not in moot.logs, moot.logs


async def test_after_one_refusal_no_connection_reads_from_the_old_primary(pair):
    connection, rq = Connection(pair.url, patience=30), pools.rq_client(pair.url, 1)
    await asyncio.gather(*(connection.redis.ping() for _ in range(8)), asyncio.to_thread(rq.ping))
    await connection.command("PING")
    pair.demote()
    await asyncio.gather(connection.redis.set("vote", "REST"), pair.move_address())
    await asyncio.to_thread(rq.rpush, "jobs", "one")
    answers = await asyncio.gather(*(connection.redis.info("replication") for _ in range(8)))
    assert {answer["role"] for answer in answers} == {"master"}
    assert "role:master" in await connection.command("INFO", "replication")
    assert await pair.new.client.lrange("jobs", 0, -1) == ["one"]
    await connection.close()
    rq.close()


async def test_a_shared_round_trip_gives_up_a_silent_connection_for_a_new_one(redis, monkeypatch):
    monkeypatch.setattr(pools, "TRY_SECONDS", 0.5)
    connection = Connection(redis.url, patience=60)
    first = await connection.command("CLIENT", "ID")
    waiting = asyncio.create_task(connection.command("BLPOP", "silent", 0))

    async def another_waits():
        return any(each["cmd"] == "blpop" and int(each["id"]) > first for each in await redis.client.client_list())

    await until(another_waits)
    await redis.client.rpush("silent", *["answer"] * 9)  # a try may end just as one is on its way
    assert await waiting == ["silent", "answer"]
    await connection.close()


@pytest.mark.parametrize("turns", range(1, 6))
async def test_a_command_that_is_cancelled_at_any_moment_ends_its_task_and_spoils_no_other(redis, turns):
    async def keep_asking():
        for _ in range(100):
            await redis.client.echo("earlier")

    asking = asyncio.create_task(keep_asking())
    for _ in range(turns):
        await asyncio.sleep(0)
    asking.cancel()
    await asyncio.wait([asking])
    assert asking.cancelled() and await redis.client.echo("later") == "later"
