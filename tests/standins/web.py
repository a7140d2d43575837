"""Web pages, and the two search APIs that Moot can be pointed at."""

from aiohttp import web

from tests.standins.loopback import Server


class Web(Server):
    def __init__(self):
        self.pages, self.visits, self.queries, self.search_works = {}, [], [], True

    def routes(self):
        return [web.get("/search", self._searxng), web.get("/brave", self._brave), web.get("/{name}", self._page)]

    def add(self, name, page):
        """`page` is an article's text, or a handler."""
        self.pages[name] = page
        return f"{self.url}/{name}"

    async def _page(self, request):
        self.visits.append(name := request.match_info["name"])
        if name not in self.pages:
            raise web.HTTPNotFound
        if callable(page := self.pages[name]):
            return await page(request)
        body = f"<nav><a href='/'>Home</a></nav><article><h1>{name}</h1><p>{page}</p></article><script>track()</script>"
        return web.Response(
            text=f"<html><head><title>{name}</title></head><body>{body}</body></html>", content_type="text/html"
        )

    def _hits(self, request):
        self.queries.append(request.query["q"])
        if not self.search_works:
            raise web.HTTPServiceUnavailable
        return [{"url": f"{self.url}/{name}", "title": name} for name in self.pages]

    async def _searxng(self, request):
        if request.query.get("format") != "json":
            raise web.HTTPForbidden
        return web.json_response({"results": self._hits(request)})

    async def _brave(self, request):
        if request.headers.get("X-Subscription-Token") != "brave-key":
            raise web.HTTPUnauthorized
        return web.json_response({"web": {"results": self._hits(request)}})
