from bot.views.exports import export
from engine.record import events as ev
from engine.record.options import Person
from engine.speakers.devtools import attached

HOSTILE = "<img src=x onerror=\"document.title='owned'\"></svg><script>document.title='owned'</script>"


async def test_the_report_fits_a_phone_draws_the_argument_and_runs_nothing(chamber, models, chrome, tmp_path):
    for task, kind in (("rebuttal", "weakness"), ("closing", "concession")):
        point = {"kind": kind, "text": f"{HOSTILE} {task * 40}", "answers": "A1.1"}
        models.rule(
            lambda call, task=task: f"This is the {task}" in call.prompt and call.side == "GraphQL",
            fields={"points": [point]},
        )
    debate = await chamber.hold("cross-model", f"REST or GraphQL? {HOSTILE}")
    debate.apply(ev.VoteCast(ballot="decision", voter=Person(id="ana", name=HOSTILE), choice="1", reason=HOSTILE))
    debate.apply(ev.VoteClosed())
    (page := tmp_path / "report.html").write_bytes(export(debate, "html").data)

    async with attached(await chrome.open(page.as_uri())) as tab:
        await tab.send("Emulation.setDeviceMetricsOverride", width=360, height=700, deviceScaleFactor=1, mobile=True)
        seen = await tab.call("""() => ({
            width: document.documentElement.scrollWidth,
            active: document.querySelectorAll('script, img, link, iframe').length
                + performance.getEntriesByType('resource').length,
            counts: ['svg rect', 'svg > path.attack', 'svg > path.yield', '.conceded']
                .map((each) => document.querySelectorAll(each).length),
            bars: [...document.querySelector('.ballot').querySelectorAll('i')].map((bar) => bar.offsetWidth > 0),
        })""")
    assert seen == {"width": 360, "active": 0, "counts": [6, 1, 1, 1], "bars": [False, True, False]}
