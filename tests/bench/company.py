"""`python -m tests.bench.company OUT [CASE…]` measures whether real models find what an invented company knows.

The company's chat is loaded into the Slack stand-in, and its wiki is served by an MCP server. The models are those
of the environment and of `MOOT_CONFIG`. Each case's thread and result are written to the folder OUT.
"""

import asyncio
import json
import os
import re
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from jobs.storage import keys
from tests.deployment import Deployment, RedisServer
from tests.standins.chat import id_of
from tests.standins.loopback import until
from tests.standins.slack import Slack
from tests.standins.slack_team import BOT

COMPANY = Path(__file__).parents[2] / "decisions/company"
PRIVATE = ("leadership", "people-private")  # the bot and the asker are in both
LINE = re.compile(r"(?P<indent> *)(?P<at>\S+ \S+) (?P<name>[^:]+): (?P<text>.*)")
PASSED_ON = ("ANTHROPIC_", "OPENAI_", "MOOT_MODELS")


async def load_chat(team):
    """Returns the channels by name, and for each (channel, time) the first message of its thread."""
    channels = {}
    threads = {}
    for path in sorted(COMPANY.glob("chat/*.txt")):
        channel = channels[path.stem] = await team.new_channel(["ana"] if path.stem in PRIVATE else None)
        team.platform.channels[channel].members |= {BOT, team.user_id("ana")}
        team.platform.channels[channel].name = path.stem
        parent = None
        for line in map(LINE.fullmatch, path.read_text().splitlines()):
            at = datetime.fromisoformat(line["at"]).replace(tzinfo=UTC).timestamp()
            under = parent if line["indent"] else None
            message = await team.wrote(line["name"].lower(), line["text"], at, under, channel)
            parent = under or message
            threads[path.stem, line["at"]] = (parent, message)
    return channels, threads


def marks_of(place, threads):
    """Returns the texts by which a link to this page, or to this message or its thread, is known."""
    if "page" in place:
        return [re.search(r"^URL: (\S+)", (COMPANY / "wiki" / place["page"]).read_text(), re.MULTILINE)[1]]
    return [f"p{message.id.replace('.', '')}" for message in threads[place["channel"], place["at"]]]


async def hold(case, folder, out):
    async with Slack() as slack, RedisServer(folder) as redis:
        team = await slack.new_team()
        channels, threads = await load_chat(team)
        channel = channels[case["channel"]]
        config = Path(os.environ["MOOT_CONFIG"]).read_text() if "MOOT_CONFIG" in os.environ else ""
        config += wiki(channel)
        env = {name: value for name, value in os.environ.items() if name.startswith(PASSED_ON)}
        async with Deployment(folder, slack, config=config, REDIS_URL=redis.url, **env) as moot:
            await moot.start()
            card = await team.ask("ana", case["question"], channel, mode="cross-model", history=True)
            await until(lambda: "Vote:" in card.text or "stopped" in card.text, 3_600, pause=1)
            await team.ballot(card)
            debate = await redis.store.load(team.workspace, id_of(card))
            journal = await redis.client.lrange(keys.of_debate(team.workspace, debate.id, "log"), 0, -1)
    linked = " ".join(each.url for each in debate.verdict.links)
    seen = " ".join(each.result for each in debate.tool_results)
    marks = [marks_of(place, threads) for place in case["where"]]
    result = {
        "found": any(mark in seen for each in marks for mark in each),
        "linked": any(mark in linked for each in marks for mark in each),
        "private places": [name for name in PRIVATE if channels[name] in " ".join(journal)],
        "secret seen": bool(case.get("secret")) and case["secret"] in " ".join(journal),
        "tool calls": len(debate.tool_results),
    }
    (out / f"{case['name']}.md").write_text(f"{team.transcript(card)}\n\nBest: {case['best']}\n{json.dumps(result)}\n")
    (out / f"{case['name']}.jsonl").write_text("\n".join(journal))
    return result


def wiki(channel):
    command = json.dumps([sys.executable, str(Path(__file__).with_name("company_wiki.py"))])
    return f'[connectors.wiki]\ncommand = {command}\ntools = ["search_pages", "get_page"]\nchannels = ["{channel}"]\n'


async def main(out, *names):
    out = Path(out)
    out.mkdir(parents=True, exist_ok=True)
    for case in json.loads((COMPANY / "cases.json").read_text()):
        if case["name"] in names or not (names or case["tuning"]):
            with tempfile.TemporaryDirectory() as folder:
                print(case["name"], await hold(case, Path(folder), out), flush=True)


if __name__ == "__main__":
    Deployment.forks = False
    asyncio.run(main(*sys.argv[1:]))
