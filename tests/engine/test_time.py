"""Models know today's date, and the date of what they read."""

from datetime import UTC, datetime

from engine.record import events as ev
from engine.record.options import Person

A_YEAR_AGO = datetime(2025, 12, 30, 12, tzinfo=UTC).timestamp()


async def test_every_prompt_has_todays_date_and_each_message_its_own(chamber, models):
    debate = chamber.open("cross-model")
    said = ev.PersonSpoke(by=Person(id="bo"), text="The discount ends tomorrow.", message="1", at=A_YEAR_AGO)
    debate.apply(said)
    days = {f"{datetime.now(UTC):%A %Y-%m-%d}"}
    await chamber.run(debate)
    days.add(f"{datetime.now(UTC):%A %Y-%m-%d}")
    assert all(any(f"Today is {day}" in call.prompt for day in days) for call in models.calls)
    as_typed = models.asked("\nThe discount ends tomorrow.\n</team>")
    assert as_typed and all('written="Tuesday 2025-12-30">\nThe discount' in call.prompt for call in as_typed)
