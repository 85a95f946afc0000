import json
import sys
from pathlib import Path

import scrapy

TASK = json.loads(Path("task.json").read_text())


class BenchSpider(scrapy.Spider):
    name = "bench"
    custom_settings = {
        "CONCURRENT_REQUESTS": TASK["concurrency"],
        "CONCURRENT_REQUESTS_PER_DOMAIN": TASK["concurrency"],
        "DOWNLOAD_DELAY": 0,
        "AUTOTHROTTLE_ENABLED": False,
        "ROBOTSTXT_OBEY": True,
        "JOBDIR": "state",
        "FEEDS": {"items.jsonl": {"format": "jsonlines"}},
        # As Scrapy's page on broad crawls advises.
        "COOKIES_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "HTTPPROXY_ENABLED": False,
    }

    @classmethod
    def from_crawler(cls, crawler, *args, **kwargs):
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider.report, scrapy.signals.engine_stopped)
        return spider

    def start_requests(self):
        # Unlike start_urls, these enter the duplicate filter, so no page is fetched twice.
        return (scrapy.Request(url) for url in TASK["urls"])

    async def start(self):
        for request in self.start_requests():
            yield request

    def parse(self, response):
        yield {"url": response.url, "name": response.css("h1::text").get(), "price": response.css(".price::text").get()}
        if TASK["follow"]:
            yield from response.follow_all(response.xpath("//a/@href").getall())

    def report(self):
        print("all stored", flush=True)
        sys.stdin.read()
