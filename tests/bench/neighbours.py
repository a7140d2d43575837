"""What one team's large files, or a crowd in its channel, do to others."""

import asyncio
import time

from tests.bench import speech
from tests.bench.rig import QUESTION, Figure, rig
from tests.files import pdf
from tests.standins.loopback import until

DELAY, PDFS, PAGES, LINES = 2, 6, 400, 45
CROWD = 30


def long_pdf():
    def page():
        lines = "".join(f"({speech.sentence(12)}) Tj T* " for _ in range(LINES))
        return f"BT /F 10 Tf 14 TL 40 760 Td {lines}ET".encode()

    return pdf(*(page() for _ in range(PAGES)), size=(612, 792))


async def debate_a_file(bench, data):
    """From the attachment to the verdict. Speakers quote what is not in it, so all of it is searched."""
    team = await bench.platform.new_team()
    message, _ = await team.say("bo", QUESTION, {"contract.pdf": data})
    request = await team.debate_this("ana", message)
    consent = await until(lambda: [each for each in request.replies if "this goes to" in each.text], 600)
    await team.fill("ana", consent[0], "Write the question", mode="cross-model")
    await until(lambda: any("Verdict" in each.text for each in bench.platform.messages[team.channel]), 600)


async def beside_pdfs():
    data = long_pdf()
    async with rig(DELAY) as bench:
        alone = await bench.one_alone()
        large = asyncio.gather(*(debate_a_file(bench, data) for _ in range(PDFS)))
        plain = []
        while not large.done():  # one begins every two seconds, so that some meet each stage of the reading
            plain.append(asyncio.create_task(bench.one_alone()))
            await asyncio.sleep(2)
        large.result()
        slowest = max(await asyncio.gather(*plain))
    yield Figure("A plain debate beside six 400-page PDFs", slowest, alone, "s", at_most=1.2)


async def in_a_crowd():
    async with rig(DELAY) as bench:
        team, began = await bench.platform.new_team(), time.time()
        asks = [team.debate(f"asker{n}", f"REST or GraphQL for API {n}?", mode="cross-model") for n in range(CROWD)]
        await asyncio.gather(*asks)
        await until(lambda: len(team.cards()) == CROWD, 300)
        seconds = max(card.at for card in team.cards()) - began
    yield Figure("30 debates in one channel, until each has its message", seconds, CROWD, "s", at_most=1)


async def measure():
    for figures in (beside_pdfs(), in_a_crowd()):
        async for figure in figures:
            yield figure
