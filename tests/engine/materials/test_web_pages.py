"""A page reads as a browser shows it."""

import pytest

from engine.materials.uploads import Upload, read_uploads
from engine.text.words import Refusal
from tests.engine.materials.test_office import read


@pytest.mark.parametrize(
    ("page", "wanted"),
    [
        ("<nav>Home</nav><form><div>€310</div><div>Sold out</div></form>", "€310\nSold out"),
        ("<header><h1>New prices</h1><time>3 May</time></header><p>Up.", "New prices\n\n3 May\n\nUp."),
        ("$9<sup>99</sup> or <sup>$</sup>19<sup>.50</sup> for 10<sup>12</sup>", "$9.99 or $19.50 for 10^12"),
        ("<table><tr><td>SSO<td><i aria-label=Yes></i><td><i class=cross></i>", "SSO | [Yes] | [Icon: cross]"),
        ("<table><tr><td rowspan=2>A<td>1<tr><td>2</table>", "A | 1\n(merged) | 2"),
        ("<input type=checkbox checked>Yearly <input value=12><input type=hidden value=x>", "[x] Yearly 12"),
        ("<select><option>S<option selected>M</select>", "[S / M (chosen)]"),
        ("<ol start=3><li>a<li><p>b</ol>", "3. a\n4. b"),
        ("<head></head><style>body{display:none}</style><body>Shown", "Shown"),
        ("<pre>if a:\n    b</pre>", "if a:\n    b"),
        ("<title>T</title><main>One</main></body></html><p>Two", "One\n\nTwo"),
        ("<style>.tab{display:none} .tab.on{display:block}</style><p class='tab on'>Shown", "Shown"),
    ],
)
def test_a_page_keeps_what_it_shows(page, wanted):
    assert read("a.html", page.encode()) == (wanted, "")


@pytest.mark.parametrize(
    ("part", "note"),
    [
        ("<p hidden>70</p>", "Hidden text"),
        ("<p style='DISPLAY: none !important'>70</p>", "Hidden text"),
        ("<style>#old{visibility:hidden}</style><p id=old>70</p>", "Hidden text"),
        ("<style>p .was{text-decoration:red line-through}</style><p><b class=was>70</b></p>", "Struck-out"),
    ],
)
def test_what_is_hidden_or_struck_is_left_out_and_named(part, note):
    text, notes = read("a.html", f"{part}<p>55</p>".encode())
    assert text == "55" and note in notes


def test_pictures_are_named():
    text, notes = read("a.html", b"<img src=a alt=Churn><svg><title>Included</title></svg><img src=b width=1>")
    assert text == "[Picture: Churn] [Picture: Included]" and "not read: 2." in notes


def test_a_page_that_is_nested_too_deeply_is_refused_and_not_cut():
    with pytest.raises(Refusal, match="nested too deeply"):
        read("a.html", b"Start" + b"<div>" * 5_000 + b"End")


async def test_a_long_footer_does_not_pass_a_sign_in_page_off_as_content():
    page = f"<title>Sign in</title><p>Welcome back</p><footer>{'Terms apply. ' * 150}</footer>"
    with pytest.raises(Refusal, match="only a sign-in page"):
        await read_uploads([Upload("a.html", page.encode())])
