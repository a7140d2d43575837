from dataclasses import replace

import pytest
from aiohttp import web as server

from bot.slack.markup import unescape
from engine.materials.fetch import Fetcher
from engine.materials.github.api import GitHub
from engine.materials.links import read_link
from engine.materials.uploads import Upload, read_uploads
from engine.record.result import result
from engine.text.addresses import URL
from engine.text.words import Words
from tests.engine.materials.test_documents import SCAN
from tests.files import pdf, picture, saved, workbook

PRICE = "<p>Birch costs 55 euros a seat, billed yearly.</p>"
FORM = "<form><input name='user'><input type='password'><button>Next</button></form>"
ARTICLE = "".join(f"<p>Step {n}: open the console, and choose the account that you were given.</p>" for n in range(9))


def html(body, title="Acme", status=200):
    async def handler(request):
        page = f"<!doctype html><html><head><title>{title}</title></head><body>{body}</body></html>"
        return server.Response(text=page, content_type="text/html", status=status)

    return handler


def file(data, headers=None):
    async def handler(request):
        return server.Response(body=data, headers=headers)

    return handler


async def read(web, url):
    found = await read_link(Fetcher([f"127.0.0.1:{web.port}"]), GitHub(), url)
    return "".join(each.text for each in found.sources), " ".join(map(Words().text, found.notes))


@pytest.mark.parametrize(
    ("page", "why"),
    [
        (html(f"<main><h1>Sign in</h1><p>Use your work account for the wiki.</p>{FORM}</main>"), "a sign-in"),
        (html("<p>Choose an account.</p><input type='email'>", "Log in | Tracker"), "a sign-in"),
        (html(f"<p>사내 계정을 사용하세요.</p>{FORM}", "그룹웨어 로그인"), "a sign-in"),
        (html(f"<h1>Acme portal</h1><p>Welcome back</p>{FORM}"), "a sign-in"),
        (html("<p>You must be logged in to see this board.</p>"), "a sign-in"),
        (html("Unauthorized", status=401), "a sign-in"),
        (html("<noscript>You need to enable JavaScript.</noscript><div></div><script src='a'></script>"), "a browser"),
        (html("<div id='root'></div><script src='a'></script>"), "a browser"),
        (html("<div>Loading…</div><script src='a'></script>"), "a browser"),
        (html("<p>Enable JavaScript and cookies to continue</p>", "Just a moment..."), "a browser"),
    ],
)
async def test_a_wall_is_not_a_source(web, page, why):
    text, note = await read(web, web.add("wall", page))
    assert not text and why in note and "paste its text" in note


@pytest.mark.parametrize(
    "page",
    [
        html(f"<header><a href='/login'>Sign in</a></header><main>{PRICE}</main>"),
        html(f"<header>{FORM}</header><main>{PRICE}</main>"),
        html(f"<main>{PRICE}<h2>Log in</h2>{FORM}</main>"),
        html(f"<noscript>Please enable JavaScript.</noscript>{PRICE}<script src='a'></script>"),
        html(f"<article><h1>Sign in to the console</h1>{ARTICLE}{PRICE}</article>"),
        html(PRICE, "Login prices compared"),
    ],
)
async def test_a_page_that_only_offers_a_sign_in_is_read(web, page):
    text, note = await read(web, web.add("plan", page))
    assert "55 euros" in text and not note


async def test_a_linked_workbook_gives_what_an_attached_one_does(web):
    book = workbook(Q1=[["item", "price"], ["Coach", "1240,5"]], Old=[["item", "kg"], ["Train", 1.006]])
    book["Old"].sheet_state = "hidden"
    url = web.add("p.xlsx", file(data := saved(book))) + "?dl=1"
    linked = await read_link(Fetcher([f"127.0.0.1:{web.port}"]), GitHub(), url)
    attached = await read_uploads([Upload("p.xlsx", data)])
    assert linked.sources == [replace(each, origin="link", url=url) for each in attached.sources]
    assert linked.notes == attached.notes and len(linked.notes) == 2 and len(linked.sources) == 1


@pytest.mark.parametrize(
    ("name", "headers"),
    [
        ("costs.csv", {}),
        ("costs", {"Content-Type": "text/csv; charset=utf-8"}),
        ("export", {"Content-Disposition": 'attachment; filename="costs.csv"'}),
    ],
)
async def test_a_linked_csv_file_is_profiled(chamber, models, web, name, headers):
    chamber.stage.fetcher = Fetcher([f"127.0.0.1:{web.port}"])
    url = web.add(name, file(b"team,cost,share\nA,1.125,0.5\nB,2,1", headers)) + "?v=2"
    (source,) = (await chamber.hold("quick", f"REST or GraphQL? {url}")).sources
    assert (source.title, source.url, source.table) == ("costs.csv", url, True) and models.asked("total 3.125;")


async def test_what_a_link_leaves_out_is_named(web):
    text, note = await read(web, web.add("a.pdf", file(pdf(b"BT /F 12 Tf (Latency fell.) Tj ET", SCAN))))
    assert "Latency fell." in text and "[Page 2 was not looked at" in text and "or missed: 2. Attach the file" in note
    text, note = await read(web, web.add("a.png", file(picture())))
    assert not text and "a.png, which were not read: 1." in note
    text, note = await read(web, web.add("plan", html(f"{PRICE}<p><s>It was 70.</s></p>")))
    assert "55 euros" in text and "Struck-out words" in note


async def test_a_link_that_leads_to_a_sign_in_is_named_as_not_read(chamber, web):
    async def redirect(request):
        raise server.HTTPFound(web.add("sso", html("<p>Which organisation are you with?</p>")))

    chamber.stage.fetcher = Fetcher([f"127.0.0.1:{web.port}"])
    debate = await chamber.hold("quick", f"REST or GraphQL? {web.add('plan', redirect)}")
    assert not debate.sources and "/plan was not read: it asks for a sign-in" in result(debate).notes[0]


@pytest.mark.parametrize(
    ("address", "after"),
    [
        ("https://a.test/plan.html", "을 보세요"),
        ("https://a.test/plan.html", "참고"),
        ("https://a.test/plan.html", "'s prices"),
        ("https://a.test/pull/12", "에서는?"),
        ("https://a.test/a.py#L1-L9", "를"),
        ("https://a.test", "에서"),
        ("https://a.test/x", "'를"),
        ("https://a.test/wiki/Go_(언어)", "의 설명"),
        ("https://a.test/x", "」。"),
        ("https://a.test/x", "…"),
        ("https://a.test/x", ")."),
        ("https://a.test/wiki/고양이", " 문서"),
        ("https://a.test/wiki/C언어", "."),
        ("https://a.test/wiki/2024년", ""),
        ("https://a.test/wiki/제1과", ""),
        ("https://a.test/wiki/은", ""),
        ("https://a.test/wiki/McDonald's", ""),
    ],
)
def test_an_address_ends_where_the_sentence_goes_on(address, after):
    assert URL.findall(f"See {address}{after}") == [address]


async def test_the_server_decides_whether_an_ending_is_part_of_a_hangul_path(web):
    web.add("고양", "Goyang is a city near Seoul.")
    web.add("고양이", "Cats sleep for most of the day.")
    for typed in ("고양이", "고양이를", "고양이에서는"):
        assert "Cats" in (await read(web, f"{web.url}/{typed}"))[0]
    assert "강아지를 could not be read: it answered 404" in (await read(web, f"{web.url}/강아지를"))[1]


@pytest.mark.parametrize("after", ["'s prices", "s", "참고", "-based", " now", "."])
@pytest.mark.parametrize("label", ["|the plan", ""])
def test_a_slack_link_ends_where_slack_says(label, after):
    assert URL.findall(unescape(f"Given <https://a.test/plan{label}>{after}")[0]) == ["https://a.test/plan"]
