import re

from tests.engine.calls import may_call_first, speaking


async def test_a_pasted_table_is_queried_and_evidence_shows_the_query(team, ai):
    def wanted(call):
        name = re.search(r"Table (P\w+)", call.prompt)[1]
        return [("sql", {"query": f"SELECT sum(cost) AS spent FROM {name}"})]

    ai.use_tools(lambda call: speaking(call) and may_call_first(call), wanted, times=3)
    card = await team.ask("ana", "REST or GraphQL?\nmonth | cost\nMay | $1,200\nJune | (300)", mode="quick")
    verdict = await team.sees(card, "Verdict")
    shown = await (await team.click("bo", await team.details("bo", verdict), "Evidence")).told("Tool calls")
    assert "SELECT sum(cost) AS spent" in shown.text and "spent: 900" in shown.text


async def test_a_pasted_total_is_not_added_up_twice(team, ai):
    card = await team.ask("ana", "REST or GraphQL?\nmonth | cost\nMay | 1200\nJune | 300\nTotal | 1500", mode="quick")
    await team.sees(card, "Verdict")
    assert "total 1500; mean 750" in next(call.prompt for call in reversed(ai.calls) if speaking(call))
    assert "added up twice: Total" in team.transcript(card)
