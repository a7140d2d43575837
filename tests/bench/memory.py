"""The peak memory of commands that are given much, against the first release."""

import asyncio
import json
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from tests.bench import speech
from tests.bench.rig import QUESTION, Figure, unpack_first_release
from tests.deployment import Deployment, RedisServer
from tests.released.restore import FORMAT_1
from tests.standins.models import Models

EXPORT_BYTES, FILES, FILE_WORDS = 29_000_000, 10, 280_000


def large_export():
    """Copies of a debate that the first release stored, so that both can read it."""
    header, *lines, footer = FORMAT_1.export_text().splitlines()
    line = max(lines, key=len)
    known_as = json.loads(line)["events"][0]["id"]
    copies = [line.replace(known_as, f"{number:010x}") for number in range(EXPORT_BYTES // len(line.encode()))]
    return "\n".join([header, *copies, footer])


async def peak(folder, models, code, *arguments):
    """In MiB, with the command's children."""
    with tempfile.TemporaryDirectory() as data:
        async with RedisServer(data) as redis, Deployment(folder, models, REDIS_URL=redis.url, **code) as moot:
            process, most = await moot.spawn(*arguments), 0
            while process.returncode is None:
                with suppress(psutil.NoSuchProcess):
                    root = psutil.Process(process.pid)
                    most = max(most, sum(each.memory_full_info().pss for each in [root, *root.children()]))
                await asyncio.sleep(0.05)
            assert process.returncode == 0, process.log.read_text()[-2_000:]
    return most / 2**20


async def measure():
    with tempfile.TemporaryDirectory() as name:
        folder, files = Path(name), []
        releases = [{}, {"PYTHONPATH": unpack_first_release(folder)}]
        (folder / "export.jsonl").write_text(large_export())
        for number in range(FILES):
            (folder / f"{number}.txt").write_text(speech.prose(FILE_WORDS))
            files += ["--file", f"{number}.txt"]
        commands = {
            "Memory to import 29 MB": ["import", "export.jsonl"],
            "Memory to debate ten files of 1.9 MB": ["run", QUESTION, "--mode", "quick", "--json", *files],
        }
        async with Models() as models:
            speech.at_length(models)  # its quotations are in none of the files, so all are searched
            for what, arguments in commands.items():
                yield Figure(what, *[await peak(folder, models, code, *arguments) for code in releases], "MiB", 0.5)
