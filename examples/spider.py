"""A Scrapy spider whose callback is a compiled query. Run it with `scrapy runspider`."""

from pathlib import Path

import scrapy

import htmlql

TEA = htmlql.compile("""
    tea : [{Origin => $Origin, Price => number($Price)}] :- $U : {*Origin => $Origin, ?*Price => $Price}.
    links : {page($Link)} :- $U : {*<$Link>}.
""")


class Teas(scrapy.Spider):
    name = "teas"
    start_urls = [Path(__file__).with_name("site").joinpath("catalogue-1.html").absolute().as_uri()]

    def parse(self, response):
        result = TEA.run(response)
        yield from result["tea"]
        site = self.start_urls[0].rpartition("/")[0]
        yield from response.follow_all(link for link in result["links"] if link.startswith(site))
