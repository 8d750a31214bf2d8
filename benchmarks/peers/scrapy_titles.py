"""scrapy_titles.py URL CONNECTIONS: the title of every page of the site."""

import json
import sys
from collections.abc import Iterator
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess


class Titles(Spider):
    name = "titles"

    def __init__(self, first: str) -> None:
        super().__init__(start_urls=[first])
        self.site = first[: first.rindex("/") + 1]
        self.seen = {first}
        self.lines: list[str] = []

    def parse(self, response: Any, **_: Any) -> Iterator[Request]:
        if not response.headers.get("Content-Type", b"").startswith(b"text/html"):
            return
        title = " ".join(response.xpath("/html/head/title/text()").get("").split())
        self.lines.append(json.dumps({"Page": response.url, "Title": title}))
        # A set of our own costs far less than making a request for Scrapy's filter to drop.
        for reference in {each.partition("#")[0] for each in response.xpath("//a/@href").getall()}:
            url = response.urljoin(reference)
            if url.startswith(self.site) and url not in self.seen:
                self.seen.add(url)
                yield Request(url, dont_filter=True)

    def closed(self, reason: str) -> None:
        print("\n".join(self.lines))


def main(first: str, connections: str) -> None:
    process = CrawlerProcess(
        {
            "CONCURRENT_REQUESTS_PER_DOMAIN": int(connections),
            "COOKIES_ENABLED": False,
            "DOWNLOAD_DELAY": 0,
            "LOG_LEVEL": "ERROR",
            "ROBOTSTXT_OBEY": True,
            "TELNETCONSOLE_ENABLED": False,
        }
    )
    process.crawl(Titles, first)
    process.start()


if __name__ == "__main__":
    main(*sys.argv[1:])
