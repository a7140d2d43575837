"""Tells a page that only asks its reader to sign in, or to run scripts, from one with something to read."""

import re
from typing import Any, Literal

Obstacle = Literal["sign_in", "scripts"]
LONGEST_OBSTACLE = 5_000  # characters of text, with its header and footer; a page with more has something to say
LONGEST_FORM = 1_500  # without them
FEW_LINES = 300
FEW_WORDS = 25
_SIGN_IN = re.compile(
    r"(please )?(sign|log)[ -]?(in|on)( (to|with|or|required)\b.*)?|single sign-on|authentication required"
    r"|(.* )?로그인(하기|이 필요합니다)?",
    re.IGNORECASE,
)
_MUST_SIGN_IN = re.compile(
    r"(sign|log) ?in to (continue|view|see|access)|must be (signed|logged) in|로그인이 필요|로그인 후 이용",
    re.IGNORECASE,
)
_SIGN_IN_PATH = re.compile(
    r"/(log[_-]?in|sign[_-]?in|sso|saml2?|authorize|servicelogin|authwall)(?![\w-])", re.IGNORECASE
)
_NEEDS_SCRIPTS = re.compile(
    r"(enable|turn on) javascript|javascript (is (required|disabled|not available)|must be enabled)"
    r"|checking your browser|verify(ing)? (that )?you are (a )?human|자바스크립트를 (활성화|켜)",
    re.IGNORECASE,
)
_AROUND = "//script|//style|//noscript|//template|//nav|//header|//footer|//aside|//dialog|/html/head"


def obstacle_in(html: str, text: str, asked: str, reached: str) -> Obstacle | None:
    """What the page demands before it can be read, if anything.

    `text` was extracted from `html`. `asked` and `reached` are the paths before and after any redirects.
    """
    if len(text) > LONGEST_OBSTACLE:
        return None
    from engine.materials.files.pages import page_of

    if _SIGN_IN_PATH.search(reached) and not _SIGN_IN_PATH.search(asked):
        return "sign_in"
    page = page_of(html)
    headings = [_words(each) for each in page.xpath("/html/head/title|(//h1)[1]")]
    titled = any(_SIGN_IN.fullmatch(piece) for each in headings for piece in re.split(r" [-–—|·:] ", each))
    has_scripts = bool(page.xpath("//script"))
    _drop(page, _AROUND)
    own = _words(page)
    if len(own) > LONGEST_FORM:
        return None
    short = len(own) < FEW_LINES
    if titled and (short or page.xpath("//input[@type='password' or @type='email']")):
        return "sign_in"
    if short and (_MUST_SIGN_IN.search(own) or _is_only_a_password_form(page)):
        return "sign_in"
    is_shell = has_scripts and len(text) < FEW_LINES and re.fullmatch(r"(loading|로딩 ?중)?\W*", own, re.IGNORECASE)
    if short and (is_shell or _NEEDS_SCRIPTS.search(own)):
        return "scripts"
    return None


def _is_only_a_password_form(page: Any) -> bool:
    if not page.xpath("//input[@type='password']"):
        return False
    _drop(page, "//label|//button|//a|//h1|//h2")
    return len(_words(page)) < FEW_WORDS


def _drop(page: Any, path: str) -> None:
    for element in page.xpath(path):
        if element.getparent() is not None:
            element.drop_tree()


def _words(element: Any) -> str:
    return " ".join(" ".join(element.itertext()).split())
