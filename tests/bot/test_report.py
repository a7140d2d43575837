from bot.views.exports import export
from engine.record import events as ev
from engine.record.options import Person
from engine.speakers.browser import attached

HOSTILE = "<img src=x onerror=\"document.title='owned'\"></svg><script>document.title='owned'</script>"


async def test_the_report_fits_a_phone_opens_on_the_outcome_and_runs_nothing(chamber, models, chrome, tmp_path):
    models.rule(lambda call: call.round == 2, fields={"points": [{"text": f"{HOSTILE} {'unbroken' * 40}"}]})
    answer = f"Use REST. {HOSTILE}\n\n```\n{'wide = 1; ' * 40}\n```\n\n{'| Column ' * 12}|\n{'|---' * 12}|"
    models.rule(lambda call: call.asks_for("faults"), fields={"answer": answer})
    debate = await chamber.hold("cross-model", f"REST or GraphQL? {HOSTILE}")
    debate.apply(ev.VoteCast(ballot="decision", voter=Person(id="ana", name=HOSTILE), choice="1", reason=HOSTILE))
    debate.apply(ev.VoteClosed())
    (page := tmp_path / "report.html").write_bytes(export(debate, "html").data)

    async with attached(await chrome.open(page.as_uri())) as tab:
        await tab.send("Emulation.setDeviceMetricsOverride", width=360, height=700, deviceScaleFactor=1, mobile=True)
        await tab.call("() => document.querySelectorAll('details').forEach((each) => each.open = true)")
        seen = await tab.call("""() => ({
            width: document.documentElement.scrollWidth,
            active: document.querySelectorAll('script, img, link, iframe').length
                + performance.getEntriesByType('resource').length,
            opening: document.querySelector('h1 + .note + div > p').innerText,
            answer: document.querySelector('h2 + #answer > p').innerText,
            bars: [...document.querySelector('.ballot').querySelectorAll('i')].map((bar) => bar.offsetWidth > 0),
        })""")
    assert seen.pop("answer") == f"Use REST. {HOSTILE}"
    assert seen == {"width": 360, "active": 0, "opening": "Outcome: GraphQL (GraphQL 1)", "bars": [False, True, False]}


async def test_an_english_report_needs_no_cjk_font(chamber, models):
    weighed = [{"option": "REST", "pros": ["Simple"], "cons": ["Chatty"]}]
    models.rule(lambda call: call.asks_for("unresolved"), fields={"options": weighed})
    page = export(await chamber.hold("cross-model", rounds=1), "html").data.decode()
    assert "Pro: Simple" in page and "Con: Chatty" in page and max(page) < "\u2e80"
