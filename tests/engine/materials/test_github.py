import httpx2
import pytest

from engine.materials.fetch import Fetcher
from engine.materials.github.api import GitHub
from engine.materials.links import read_link
from engine.text.words import Words
from tests.standins import github as stand_in
from tests.standins.github import TOKEN


async def read(github, path, listed=(), token=TOKEN, allowed=("127.0.0.1",)):
    found = await read_link(Fetcher(allowed), GitHub(github.api, token, listed), f"{github.url}/{path}")
    return next(iter(found.sources), None), " ".join(map(Words().text, found.notes))


async def test_a_pull_request_is_read_with_its_discussion_and_diff(github):
    talk = {
        "comments": ["Why an hour?"],
        "reviews": ["Needs a test."],
        "on_lines": ["password = hunter22x9"],
    }
    github.add("acme/api").pull(7, "Cache GETs", "Saves a trip.", patches={"cache.py": "-ttl = 0\n+ttl = 60"}, **talk)
    source, notes = await read(github, "acme/api/pull/7/files#diff-1")
    assert (source.title, notes) == ("acme/api#7: Cache GETs", "") and "hunter22x9" not in source.text
    for text in (
        "Saves a trip.",
        "Why an hour?",
        "requested:\nNeeds a test.",
        "On cache.py:7",
        "+ttl = 60",
    ):
        assert text in source.text


async def test_an_issue_may_have_no_description(github):
    github.add("acme/api").issue(3, "Slow", None, ["Only on Mondays."])
    source, _ = await read(github, "acme/api/issues/3참고")
    assert "Issue by ana, open" in source.text and "Only on Mondays." in source.text


async def test_what_is_left_out_is_said_to_the_team_and_the_speakers(github):
    patches = {"lock.json": "+x\n" * 100_000, "logo.png": None, "cache.py": "+ttl = 60"}
    github.add("acme/api").pull(7, "Big", "", [f"Comment {n}." for n in range(130)], patches=patches)
    source, notes = await read(github, "acme/api/pull/7")
    assert "+ttl = 60" in source.text and "Comment 99." in source.text and len(source.text) < 10_000
    for said in ("comments after the first 100", "1 of the changed files, for their length", "GitHub gives none"):
        assert said in notes and said in source.text

    github.remaining = 1
    source, notes = await read(github, "acme/api/pull/7")
    assert source and "Left out of acme/api#7: Big: the changed files." in notes and "rate limit" in notes


async def test_a_file_is_read_whole_or_by_its_lines_on_any_branch(github):
    files = github.add("acme/api").files
    files["fix/cache", "src/캐시.py"] = "".join(f"line {n}\n" for n in range(1, 31)).encode()
    files["main", "index.html"] = b"<html><script>boot()</script></html>"
    path = "acme/api/blob/fix/cache/src/캐시.py"
    assert (await read(github, path))[0].text.endswith("line 30")
    source, _ = await read(github, f"{path}?plain=1#L9C2-L10C5")
    assert (source.title, source.text) == ("src/캐시.py:9-10", "line 9\nline 10")
    assert (await read(github, f"{path}#L4"))[0].text == "line 4"
    assert "ends at line 30" in (await read(github, f"{path}#L40"))[1]
    assert "boot()" in (await read(github, "acme/api/blob/main/index.html"))[0].text


async def test_a_csv_file_is_a_whole_table_with_its_notes(github):
    github.add("acme/api").files["main", "costs.csv"] = b"team;cost\n" + b"Platform;1,5\n" * 50_000
    source, notes = await read(github, "acme/api/blob/main/costs.csv")
    assert source.table and source.text.count("Platform,1.5") == 50_000 and source.url.endswith("/costs.csv")
    assert "were rewritten" in notes


@pytest.mark.parametrize(
    ("path", "said"),
    [("costs.csv", "Git LFS"), ("costs.csv#L1", "Git LFS"), ("docs", "a folder"), ("vendor", "a submodule")],
)
async def test_what_only_stands_for_a_file_is_named_and_is_no_source(github, path, said):
    repository = github.add("acme/api")
    repository.in_lfs("main", "costs.csv", b"team,cost\nPlatform,15\n")
    repository.files["main", "docs/plan.md"] = b"The plan."
    repository.submodules.add("vendor")
    source, notes = await read(github, f"acme/api/blob/main/{path}")
    assert source is None and said in notes


async def test_a_file_that_looks_like_a_listing_or_speaks_of_lfs_is_read(github):
    files = github.add("acme/api").files
    files["main", "listing.json"] = b'[{"type": "file", "path": "plan.md", "_links": {}}]'
    files["main", "lfs.md"] = b"A pointer begins:\nversion https://git-lfs.github.com/spec/v1\n"
    assert "plan.md" in (await read(github, "acme/api/blob/main/listing.json"))[0].text
    assert "A pointer begins" in (await read(github, "acme/api/blob/main/lfs.md"))[0].text


async def test_the_secondary_rate_limit_is_named_though_no_header_shows_it(github):
    github.too_fast = True
    assert "rate limit is used up. Try again in 1 min" in (await read(github, "acme/api/issues/3"))[1]


async def test_the_token_is_sent_for_a_listed_repository_and_no_other(github):
    for name in ("acme/api", "acme/api-keys"):
        github.add(name, private=True).issue(1, "Plan", "Ship in March.")
    for path in ("acme/api-keys/issues/1", "acme/api/blob/main/%2e%2e/%2e%2e/api-keys/issues/1"):
        assert (await read(github, path, ["acme/api"]))[0] is None
    assert not github.with_token
    assert "March" in (await read(github, "Acme/API/issues/1", ["acme/api"]))[0].text


async def test_the_token_does_not_follow_a_redirect(github):
    async with stand_in.GitHub() as other:
        for server, name in ((github, "acme/new"), (other, "acme/old")):
            server.add(name, private=True).issue(1, "Plan", "Ship in March.")
            github.moved["acme/old"] = f"{server.api}/repos/{name}"
            assert "it has moved" in (await read(github, "acme/old/issues/1", ["acme/old"]))[1]
        assert other.requests and not other.with_token
    assert set(github.with_token) == {"/api/v3/repos/acme/old/issues/1"}


@pytest.mark.parametrize(
    ("path", "listed", "token", "cause"),
    [
        ("acme/api/pull/1", [], TOKEN, "list it for this channel"),
        ("acme/api/pull/1", ["acme/api"], "", "GITHUB_TOKEN is not set"),
        ("acme/api/pull/1", ["acme/api"], "stale", "wrong or has expired"),
        ("acme/api/pull/9", ["acme/api"], TOKEN, "has no such pull request"),
        ("acme/open/blob/main/gone.py", [], TOKEN, "has no such pull request, issue or file"),
        ("acme/hr/issues/1", ["acme/hr"], TOKEN, "has no access to acme/hr"),
    ],
)
async def test_each_failure_names_its_cause(github, path, listed, token, cause):
    github.add("acme/api", private=True).pull(1, "Plan", "")
    github.add("acme/hr", private=True, granted=False).issue(1, "Pay", "")
    github.add("acme/open")
    source, note = await read(github, path, listed, token)
    assert source is None and cause in note


async def test_a_rate_limit_says_how_long_to_wait(github):
    github.remaining = 0
    assert "rate limit is used up. Try again in 30 min" in (await read(github, "acme/api/pull/1"))[1]


async def test_a_server_on_a_private_address_is_open_only_for_listed_repositories(github):
    github.add("acme/api").issue(1, "Plan", "Ship in March.")
    assert "private address" in (await read(github, "acme/api/issues/1", allowed=()))[1] and not github.requests
    assert (await read(github, "acme/api/issues/1", ["acme/api"], allowed=()))[0]


@pytest.mark.parametrize(
    ("api", "site", "served"),
    [
        ("https://api.github.com", "github.com", True),
        ("https://api.github.com", "www.github.com", True),
        ("https://api.github.com", "github.com.example.test", False),
        ("https://api.acme.ghe.com", "acme.ghe.com", True),
        ("https://git.example.test/api/v3", "github.com", False),
    ],
)
def test_links_are_known_by_the_apis_host(api, site, served):
    """Only compared here: nothing is sent to any of them."""
    assert GitHub(api).serves(httpx2.URL(f"https://{site}/acme/api/pull/1")) is served
