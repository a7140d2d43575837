"""What becomes of people's requests when a process is stopped, or Redis is away."""

import asyncio
import os
import signal

import pytest

from bot.app.signals import endings
from jobs.storage.embedded import EmbeddedRedis
from tests.bot.scenarios.steps import id_of
from tests.operating.test_admission import OAUTH, install
from tests.standins.discord_api import Discord
from tests.standins.loopback import until
from tests.standins.slack import APP_TOKEN, Slack

QUESTION = "Alder or Birch?"
KEPT = "Redis is out of reach; a message in a thread is kept"
QUOTE = {"quote.txt": b"Alder wants 70 euros a seat."}


class SlowFiles:
    """A platform whose files arrive when the test lets them."""

    def __init__(self):
        super().__init__()
        self.downloading = asyncio.Event()
        self.gate = asyncio.Event()

    async def held(self, serve, request):
        self.downloading.set()
        await self.gate.wait()
        return await serve(request)


class SlowSlack(SlowFiles, Slack):
    async def _transfer(self, request):
        return await self.held(super()._transfer, request)


class SlowDiscord(SlowFiles, Discord):
    async def _cdn(self, request):
        return await self.held(super()._cdn, request)


@pytest.fixture(params=["slack", "socket mode", "discord"])
async def chat(request, deploy, models):
    """A platform, and a deployment for it with the embedded Redis."""
    async with (SlowDiscord if request.param == "discord" else SlowSlack)() as platform:
        socket_mode = {"SLACK_APP_TOKEN": APP_TOKEN} if request.param == "socket mode" else {}
        yield platform, await deploy(platform, models, **socket_mode)
        platform.gate.set()
        assert platform.violations == []


async def begin_to_stop(server):
    server.terminate()
    await until(lambda: "finishing the requests" in server.log.read_text())


async def test_an_upload_under_way_is_finished_and_the_next_process_has_it(chat, models):
    platform, moot = chat
    server = await moot.serve()
    team = await platform.new_team()
    opening = models.hold(lambda call: call.round == 1)
    card = await team.ask("ana", QUESTION, mode="self-debate")
    await until(lambda: opening.hits)
    request = await team.fill("bo", card, "Add context", files=QUOTE)
    await platform.downloading.wait()

    await begin_to_stop(server)
    opening.gate.set()
    await asyncio.sleep(2)  # a slow download
    platform.gate.set()
    await request.told("Added.")
    assert await server.wait() == 0

    await moot.serve()
    await team.sees(card, "Verdict")
    assert models.asked("Alder wants 70 euros")


async def test_whoever_cannot_be_served_in_time_is_told_and_gets_their_text_back(chat):
    platform, moot = chat
    server = await moot.serve()
    team = await platform.new_team()
    _, request = await team.say("ana", f"{team.at('moot')} {QUESTION}", QUOTE)
    await platform.downloading.wait()

    await begin_to_stop(server)
    assert await moot.stop(server, signal.SIGINT) == 0
    assert QUESTION in (await team.told_privately(request, "Moot is restarting")).text


async def test_a_command_that_was_acknowledged_is_stored_before_the_process_ends(chat, redis):
    platform, moot = chat
    moot.env["REDIS_URL"] = redis.url
    server = await moot.serve()
    team = await platform.new_team()
    redis.process.send_signal(signal.SIGSTOP)
    request = await team.debate("ana", QUESTION)
    await until(lambda: request.acknowledged_after)

    await begin_to_stop(server)
    await asyncio.sleep(2)  # a slow Redis
    redis.process.send_signal(signal.SIGCONT)
    assert await server.wait() == 0
    assert [QUESTION in card.text for card in team.cards()] == [True]


async def test_no_command_is_acknowledged_that_there_is_no_time_left_to_answer(deploy, slack, models):
    moot = await deploy(slack, models, SLACK_APP_TOKEN=APP_TOKEN)
    server = await moot.serve()
    team = await slack.new_team()
    await until(lambda: slack.socket is not None)
    await (await team.moot("ana", "help")).told()
    slack.latency = 2.4
    sending = []

    async def keep_asking():
        while True:
            sending.append(asyncio.create_task(team.moot("ana", "help")))
            await asyncio.sleep(0.05)

    asking = asyncio.create_task(keep_asking())
    await until(lambda: len(slack.acks) > 1)
    await begin_to_stop(server)
    assert await moot.stop(server, signal.SIGINT) == 0
    for task in [asking, *sending]:
        task.cancel()
    await asyncio.gather(asking, *sending, return_exceptions=True)
    assert sum(bool(request.replies) for request in slack.requests.values()) == len(slack.acks)


async def test_what_happened_in_a_discord_thread_during_a_restart_is_taken_in_once(deploy, redis, discord, models):
    discord.privileged_allowed = True
    moot = await deploy(discord, models, REDIS_URL=redis.url, config="discord_message_content = true")
    server, _ = await moot.start()
    team = await discord.new_team()
    card = await team.ask("ana", QUESTION)
    _, regretted, reworded = [await team.tell("bo", card, text) for text in ("Twelve.", "My dad.", "My pay.")]
    assert await moot.stop(server, signal.SIGTERM) == 0
    await until(lambda: discord.socket is None)
    await team.take_back(regretted)
    await team.edit(reworded, "// My pay.")
    missed, _ = await team.say("bo", "Legal forbids Alder.", under=card)

    await moot.serve()
    await until(lambda: missed.reactions == {"👀"})

    async def is_erased():
        return "My dad" not in str((await redis.store.load(team.workspace, id_of(card))).spoken)

    await until(is_erased)
    await team.shows(card, "Context added so far: 2")
    await team.click("ana", card, "Quick answer")
    await team.sees(card, "Verdict")
    assert models.asked("Twelve.") and models.asked("Legal forbids")
    assert not models.asked("My dad") and not models.asked("My pay")


async def test_a_restart_gives_a_later_debate_in_the_same_thread_none_of_the_earlier_replies(deploy, discord, models):
    moot = await deploy(discord, models)
    server = await moot.serve()
    team = await discord.new_team()
    card = await team.ask("ana", QUESTION)
    await team.tell("bo", card, f"{team.at('moot')} Alder costs 70.")
    second = await team.ask("ana", "Tea or coffee?", card.id)
    assert await moot.stop(server, signal.SIGTERM) == 0
    await until(lambda: discord.socket is None)
    models.calls.clear()
    missed, _ = await team.say("bo", f"{team.at('moot')} The kettle leaks.", channel=card.id)

    await moot.serve()
    await until(lambda: missed.reactions == {"👀"})
    await team.click("ana", second, "Quick answer")
    await until(lambda: models.asked("The kettle leaks"))
    assert not models.asked("Alder costs")


async def test_with_oauth_a_reply_outlasts_an_outage_too(deploy, redis, slack, models):
    moot = await deploy(slack, models, REDIS_URL=redis.url, **OAUTH)
    server = await moot.serve()
    await install(moot, team := await slack.new_team())
    card = await team.ask("ana", QUESTION)
    await team.tell("bo", card, "We are twelve.")  # by now the channel message's id is stored
    await redis.kill()
    reply, _ = await team.say("bo", "Legal forbids Alder.", under=card)
    await until(lambda: KEPT in server.log.read_text())
    await redis.start()
    await until(lambda: reply.reactions == {"👀"})


async def test_a_deletion_that_could_not_be_carried_out_is_said_so(deploy, redis, platform, models):
    platform.privileged_allowed = True
    moot = await deploy(platform, models, REDIS_URL=redis.url, config="discord_message_content = true")
    server = await moot.serve()
    team = await platform.new_team()
    card = await team.ask("ana", QUESTION)
    reply, request = await team.say("bo", "I look after my dad.", under=card)
    await until(lambda: reply.reactions)
    await redis.kill()
    await team.take_back(reply)
    await until(lambda: KEPT in server.log.read_text())
    assert await moot.stop(server, signal.SIGTERM) == 0
    assert "still on record" in request.text + team.transcript(card)


@pytest.fixture
async def outage(deploy, redis, slack, discord, models):
    """Redis is down. On each platform, bo has since replied in a debate's thread, and cy in a colleague's."""
    discord.privileged_allowed = True
    moot = await deploy(slack, discord, models, REDIS_URL=redis.url, config="discord_message_content = true")
    server = await moot.serve()
    threads = []
    for platform in (slack, discord):
        team = await platform.new_team()
        card = await team.ask("ana", QUESTION)
        await team.tell("bo", card, "We are twelve.")
        lunch, _ = await team.say("ana", "Lunch at noon.")
        threads.append((team, card, lunch))
    await redis.kill()
    written = []
    for team, card, lunch in threads:
        reply, request = await team.say("bo", "Legal forbids Alder.", under=card)
        _, chatter = await team.say("cy", "Count me in.", under=lunch)
        written.append((team, reply, request, chatter))
    yield server, written
    for team, _, _, chatter in written:
        assert chatter.replies == [] and team.direct("cy") == []


async def test_a_reply_outlasts_an_outage_that_is_longer_than_a_commands_patience(outage, redis):
    server, written = outage
    await until(lambda: server.log.read_text().count(KEPT) >= 4)
    await redis.start()
    await until(lambda: all(reply.reactions == {"👀"} for _, reply, _, _ in written))
    assert [request.replies for _, _, request, _ in written] == [[], []]


async def test_a_reply_that_cannot_be_kept_any_longer_goes_back_to_its_writer(outage):
    server, written = outage
    await until(lambda: server.log.read_text().count(KEPT) >= 4)
    server.terminate()
    assert await server.wait() == 0
    for team, _, request, _ in written:
        assert "Legal forbids Alder." in (await team.told_privately(request, "has not heard it")).text


@pytest.mark.parametrize("how", endings())
async def test_a_terminated_debate_leaves_no_redis_running_and_can_be_resumed(terminal, models, how):
    first_calls = models.hold(lambda call: True)
    process = await terminal.spawn("run", QUESTION, "--mode", "quick", "--json")
    await until(lambda: first_calls.hits)
    assert await terminal.stop(process, how) == 128 + how
    await until(lambda: not EmbeddedRedis(terminal.folder / "data/redis").is_running)
    assert "moot resume" in process.log.read_text()


async def test_a_command_that_waits_on_stdin_leaves_no_redis_running(terminal):
    os.mkfifo(stdin := terminal.folder / "stdin")
    with os.fdopen(os.open(stdin, os.O_RDWR), "w", 1) as client:
        process = await terminal.spawn("mcp", stdin=stdin)
        client.write('{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        await until(lambda: '"id":1' in process.log.read_text(), explain=process.log.read_text)
        assert await terminal.stop(process, signal.SIGTERM) == 128 + signal.SIGTERM
    await until(lambda: not EmbeddedRedis(terminal.folder / "data/redis").is_running)
