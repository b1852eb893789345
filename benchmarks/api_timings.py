"""Times the API, the metrics and the webhooks on the large site that site_timings.py has made."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from statistics import median

from django.conf import settings
from django.test import Client

from moderation import webhooks
from moderation.access import tokens
from moderation.models import Delivery, KeywordList, Outcome, Role, Site, Upload, User, Video
from moderation.services import retention
from moderation.services.matching import rematching
from moderation.services.terms import keywords
from moderation.webhooks import delivering

REPEATS = 15
MESSAGES = 1000
RECEIVER_SECONDS = 0.2


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(RECEIVER_SECONDS)
        self.send_response_only(204)
        self.end_headers()


class Server(ThreadingHTTPServer):
    request_queue_size = 64


def time_calls() -> None:
    client = Client(headers={"host": "localhost", "authorization": f"Bearer {tokens.issue(None, 'timer', Role.ADMIN)}"})
    Upload.objects.filter(pk=Upload.objects.earliest("pk").pk).update(reference="oldest")
    queries = ("", "?reference=oldest", "?flagged=true", "?flagged=false", "?scan=complete", "?scan=failed")
    addresses = [f"/api/v1/videos/{Video.objects.latest('pk').uid}", *(f"/api/v1/videos{query}" for query in queries)]
    for address in [*addresses, "/metrics"]:
        times = []
        for _ in range(REPEATS):
            start = time.perf_counter()
            assert client.get(address).status_code == 200
            times.append(time.perf_counter() - start)
        print(f"GET {address}: {1000 * median(times):.0f} ms")
    Site.objects.update(retention_days=30)
    start = time.perf_counter()
    retention.sweep()
    print(f"Retention with nothing to delete: {1000 * (time.perf_counter() - start):.0f} ms")


def time_webhooks(admin: User) -> None:
    settings.WEBHOOK_PRIVATE = ["127.0.0.1"]
    with Server(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        endpoint = webhooks.add_endpoint(admin, f"http://127.0.0.1:{server.server_port}/")
        keyword_list = KeywordList.objects.get()
        keyword_list.active = False
        keywords.save_list(admin, keyword_list)
        start = time.perf_counter()
        rematching.catch_up(Video.objects.all())
        print(f"A rematch that makes {Delivery.objects.count():,} messages: {time.perf_counter() - start:.1f} s")

        Delivery.objects.exclude(pk__in=endpoint.deliveries.order_by("pk")[:MESSAGES]).delete()
        start = time.perf_counter()
        for sender in delivering.dispatch():
            sender.join()
        rate = Delivery.objects.filter(outcome=Outcome.DELIVERED).count() / (time.perf_counter() - start)
        print(f"Messages a second, to a receiver that takes {RECEIVER_SECONDS} s: {rate:.0f}")
        server.shutdown()


def run(admin: User) -> None:
    time_calls()
    time_webhooks(admin)
