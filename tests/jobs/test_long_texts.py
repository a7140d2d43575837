"""A text of a million rows is kept in pieces, and comes back whole."""

from engine.record import events as ev
from engine.record.sources import Material, for_storage
from jobs.storage import keys, texts
from jobs.storage.export_file import read_export


async def test_a_million_rows_are_stored_in_pieces_and_survive_export_and_import(runtime, service, traces):
    table = "번호,값\n" + "".join(f"{number},é\n" for number in range(1_000_000))
    sources, beside = for_storage([Material("big.csv", "file", table, table=True), Material("memo", "file", "Hi.")])
    debate = await runtime.store.create(ev.Opened(question="Which?", materials=sources), beside)
    key = keys.of_debate(debate.workspace, debate.id, "texts")
    assert max(map(len, await runtime.redis.hvals(key))) <= texts.PIECE and await runtime.redis.ttl(key) == -1

    exported = "\n".join([line async for line in service.backup.export(print)])
    await runtime.store.delete(debate.workspace, debate.id)
    assert await traces(debate) == []
    assert (await service.backup.restore(read_export(exported.split("\n")))).added == 1
    assert await runtime.store.texts(debate, sources) == beside and await runtime.redis.ttl(key) == -1


async def test_pieces_whose_debate_never_comes_expire(runtime):
    await texts.send_ahead(runtime.connection, "local", "lost", {"digest": "x" * (texts.PIECE + 1)})
    assert await runtime.redis.ttl(keys.of_debate("local", "lost", "texts")) > 0
