"""What one team's large files, or a crowd in its channel, do to others."""

import asyncio
import secrets
import time

from tests.bench import ledger, speech
from tests.bench.rig import QUESTION, Figure, rig
from tests.engine.calls import first_answer
from tests.files import pdf
from tests.standins.loopback import until

DELAY, PDFS, PAGES, LINES = 2, 6, 400, 45
CROWD = 30
SLOW_QUERIES = 8
UPLOADS, UPLOAD_ROWS, SMALL_ROWS = 20, 100_000, 10_500  # 7 MB each, and 0.7 MB
PASTED = f"{QUESTION}\nplan | cost\nREST | 1200\nGraphQL | 900"
ENDLESS = "SELECT sum(hash(range)) FROM range(1000000000000)"


def long_pdf(pages=PAGES):
    def page():
        lines = "".join(f"({speech.sentence(12)}) Tj T* " for _ in range(LINES))
        return f"BT /F 10 Tf 14 TL 40 760 Td {lines}ET".encode()

    return pdf(*(page() for _ in range(pages)), size=(612, 792))


async def start_on_files(team, files, question=QUESTION):
    message, _ = await team.say("bo", question, files)
    request = await team.debate_this("ana", message)
    consent = await until(lambda: [each for each in request.replies if "this goes to" in each.text], 600)
    await team.fill("ana", consent[0], "Write the question", mode="cross-model")


async def to_first_call(bench, files):
    """Seconds from a message with these files to the first call that reads them, with no time for thought."""
    team = await bench.platform.new_team()
    case = secrets.token_hex(4)
    began = time.time()
    await start_on_files(team, files, f"{QUESTION} Case {case}.")
    calls = bench.models.calls
    call, *_ = await until(lambda: [each for each in calls if first_answer(each) and case in each.prompt], 600)
    assert all(name in call.prompt for name in files)
    return call.at - began


async def debate_a_file(bench, data):
    """From the attachment to the verdict. Speakers quote what is not in it, so all of it is searched."""
    team = await bench.platform.new_team()
    await start_on_files(team, {"contract.pdf": data})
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


async def beside_slow_queries():
    """Each of eight debates in one workspace runs an endless query. The other debate queries its own table."""

    async def to_result():
        team = await bench.platform.new_team()
        bench.models.use_tools(lambda call: "GraphQL | 900" in call.prompt, [("sql", {"query": "SELECT 6 * 7 AS n"})])
        card = await team.ask("ana", PASTED)
        click = await team.press("ana", card, card.buttons["Full debate"])
        calls = bench.models.calls
        answered = await until(
            lambda: [each for each in calls if each.at > click.at and "n: 42" in str(each.results)], 600
        )
        return answered[0].at - click.at

    async with rig(0.1) as bench:
        await to_result()  # the first debate of a worker imports much
        await bench.one_alone()
        alone = await to_result()
        await bench.one_alone()
        team = await bench.platform.new_team()
        for number in range(SLOW_QUERIES):
            bench.models.use_tools(lambda call, n=number: f"Slow {n}?" in call.prompt, [("sql", {"query": ENDLESS})])
            card = await team.ask("ana", f"Slow {number}?\nday | cost\nMon | 1\nTue | 2", await team.new_channel())
            await team.press("ana", card, card.buttons["Full debate"])
        await until(lambda: sum(ENDLESS in str(call.tool_calls) for call in bench.models.calls) == SLOW_QUERIES, 600)
        beside = await to_result()
    yield Figure("A pasted table beside eight slow queries, to its query's result", beside, alone, "s", at_most=1.5)


async def beside_uploads():
    """Twenty people in one workspace each attach a large table, at once."""

    async def upload(team, person):
        message, _ = await team.say(person, QUESTION, {"large.csv": large})
        await team.debate_this(person, message)

    small = {"small.csv": ledger.as_csv(SMALL_ROWS)}
    large = ledger.as_csv(UPLOAD_ROWS)
    async with rig(DELAY) as bench:
        await to_first_call(bench, small)
        alone = await to_first_call(bench, small)
        team = await bench.platform.new_team()
        await asyncio.gather(*(upload(team, f"asker{number}") for number in range(UPLOADS)))
        beside = await to_first_call(bench, small)
    yield Figure("A 0.7 MB CSV beside twenty uploads, to the first call", beside, alone, "s", at_most=1.5)


async def in_a_crowd():
    async with rig(DELAY) as bench:
        team, began = await bench.platform.new_team(), time.time()
        asks = [team.debate(f"asker{n}", f"REST or GraphQL for API {n}?", mode="cross-model") for n in range(CROWD)]
        await asyncio.gather(*asks)
        await until(lambda: len(team.cards()) == CROWD, 300)
        seconds = max(card.at for card in team.cards()) - began
    yield Figure("30 debates in one channel, until each has its message", seconds, CROWD, "s", at_most=1)


async def measure():
    for figures in (beside_pdfs(), beside_slow_queries(), beside_uploads(), in_a_crowd()):
        async for figure in figures:
            yield figure
