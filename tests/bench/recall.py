"""How often a paraphrased question has its decision among the first three, on the record in decisions/recall.

`python -m tests.bench.recall tuning` asks the questions that may be studied, and shows the misses.
"""

import asyncio
import json
import sys
import tempfile
from pathlib import Path

from engine.record.options import Person
from engine.speakers.local.embedder import Embedder
from jobs.runtime import Runtime
from jobs.service import LOCAL, Actor, Service
from jobs.storage.connection import Connection
from tests.deployment import RedisServer
from tests.record import store_decision

FOLDER = Path(__file__).parents[2] / "decisions" / "recall"
READER = Actor(LOCAL, Person(id="ana"), "C1")


def read(name):
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_text().splitlines()]


async def report(method, service, ids, name):
    """A mention comes with the topics that its routing call wrote. A command's words come alone."""
    questions = read(name)
    first = among_three = 0
    for question in questions:
        topics = question["topics"] if method == "meaning, in a mention" else ()
        found = await service.decisions.find_with_verdict(READER, question["ask"], topics=topics)
        numbers = [ids[each.id] for each in found.debates]
        first += numbers[:1] == [question["id"]]
        among_three += question["id"] in numbers
        if name == "tuning" and topics and question["id"] not in numbers:
            print(f"missed: {question['ask']}")
    print(f"{name}, by {method}: first for {first}, and among the first three for {among_three}, of {len(questions)}.")


async def main(names):
    with tempfile.TemporaryDirectory() as folder:
        async with RedisServer(Path(folder)) as redis:
            runtime = Runtime(Connection(redis.url))
            service = Service(runtime)
            ids = {(await store_decision(runtime.store, each)).id: each["id"] for each in read("record")}
            for name in names:
                await report("words", service, ids, name)
            runtime.meanings.embedder = Embedder(Path(folder))
            await service.decisions.prepare_search(READER, 1_800, print)
            assert runtime.meanings.embedder.is_running
            for name in names:
                await report("meaning", service, ids, name)
                await report("meaning, in a mention", service, ids, name)
            await runtime.close()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:] or ["questions", "more-questions"]))
