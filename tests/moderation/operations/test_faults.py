"""The whole site, as its users run it, while its processes are killed."""

import hashlib
import json
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from fractions import Fraction

import av
import psutil
import psycopg
import pytest
import requests

from tests.helpers import services
from tests.helpers.adverts import ADVERT, RECIPE
from tests.helpers.calling import receiving
from tests.helpers.clips import Text, draw_clip
from tests.helpers.origin import answer, offering
from tests.helpers.serving import Platform, below, eventually, gone, serve, sign_up, started, submit

pytestmark = pytest.mark.full

TERMS = ["casino", "加微信", "카지노"]
LINES = ["Join our casino", "请加微信领取", "카지노 입장", "Nothing to see", "今天天气很好"]
COMPLETED = 'scans_total{status="complete"}'
BUSY_SECONDS = 600  # How long a result may take while the kills go on.


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    texts = [[Text(line, 0.4, 1.6), Text(LINES[n - 2], 2, 3.6)] for n, line in enumerate(LINES)]
    return [draw_clip(folder / f"{n}.mp4", lines, seconds=4) for n, lines in enumerate(texts)]


@pytest.fixture(scope="module")
def adverts(tmp_path_factory):
    """Two clips with enough text to tell their copies by. Only the first has a keyword."""
    folder = tmp_path_factory.mktemp("adverts")
    texts = [
        [Text(line, 1.3 * n + 0.1, 1.3 * n + 1.3) for n, line in enumerate(lines[:3])] for lines in (ADVERT, RECIPE)
    ]
    return [draw_clip(folder / f"{n}.mp4", lines, seconds=4) for n, lines in enumerate(texts)]


def distinct(path, number):
    """The same video in other bytes."""
    return path.read_bytes() + (16).to_bytes(4) + b"free" + number.to_bytes(8)


def repeated(source, path, times, stretch=1):
    """The clip this many times over, and slowed by `stretch`."""
    with av.open(str(source)) as original, av.open(str(path), "w") as film:
        stream = film.add_stream_from_template(original.streams[0])
        packets = [packet for packet in original.demux() if packet.size]
        length = original.streams[0].duration
        for turn in range(times):
            for packet in packets:
                copy = av.Packet(bytes(packet))
                copy.pts, copy.dts = packet.pts + turn * length, packet.dts + turn * length
                copy.time_base, copy.is_keyframe = packet.time_base * Fraction(stretch), packet.is_keyframe
                copy.stream = stream
                film.mux(copy)
    return path


def port(server):
    return "--port", server.address.rsplit(":", 1)[1]


def slowly(content):
    """An answer that lasts long enough for a kill to meet it."""

    def write(connection):
        connection.write(answer(content)[:-100])
        time.sleep(2)
        connection.write(content[-100:])

    return write


def answered(request):
    """Repeats a request whose answer was lost."""

    def attempt():
        with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
            if (response := request()).status_code != 503:
                return [response]
        return None

    return eventually(attempt)[0]


def start_platform(data, server):
    platform = Platform(data, server.address, ["casino", "加微信", "payday"])
    platform.call("POST", "/api/v1/lists", json={"name": "Blocked", "terms": ["카지노"], "action": "block"})
    return platform


def send_address(platform, url):
    return platform.call("POST", "/api/v1/videos", data={"url": url}).json()["id"]


def outcome(report):
    return report["scan"], [hit | {"verdict": None} for hit in report["detections"]]


def decide_with_copies(platform, browser, uid, copy_uid):
    """Rules the clip a violation on its page, once a copy is read. Returns the ids that the page had selected."""
    platform.result(copy_uid, BUSY_SECONDS)
    own = platform.result(uid, BUSY_SECONDS)["same_as"] or uid
    address = f"{platform.address}/videos/{own}/"
    page = answered(lambda: browser.get(address)).text
    video, copies = (
        re.search(r'name="video" value="(.+?)"', page)[1],
        re.findall(r'name="copy" value="(.+?)".*checked', page),
    )
    assert answered(lambda: submit(browser, f"{address}decide/", verdict="violation", video=video, copy=copies)).ok
    return {shown.partition(":")[0] for shown in (video, *copies)}


def decide_alone(platform, uid):
    decision = {"verdict": "violation", "version": platform.result(uid, BUSY_SECONDS)["version"]}
    answered(lambda: platform.ask("POST", f"/api/v1/videos/{uid}/decisions", json=decision))


def latest_messages(receiver):
    reports = []
    for _, body in list(receiver.requests):
        with suppress(ValueError):  # Its sender was killed.
            reports.append(json.loads(body)["data"])
    return {report["id"]: report for report in sorted(reports, key=lambda report: report["version"])}


def test_thirty_kills_lose_stick_and_double_none_of_two_hundred_uploads(tmp_path, clips, adverts):
    kinds = [*clips, *adverts]
    with_keyword, without_keyword = len(clips), len(clips) + 1
    contents = [distinct(kinds[number % len(kinds)], number) for number in range(200)]

    with serve(tmp_path / "calm") as server:
        platform = start_platform(tmp_path / "calm", server)
        calm = [platform.result(uid) for uid in list(map(platform.send, contents[: len(kinds)]))]
    assert [len(report["detections"]) for report in calm] == [1, 1, 2, 1, 1, 1, 0]
    assert " ".join(report["state"] for report in calm) == "review review violation review violation review clean"

    chance, data = random.Random(1), tmp_path / "faults"
    victims = [["--queues scans"]] * 9 + [["--queues fetches"]] * 4 + [["redis-server"]] * 6 + [["gunicorn"]] * 7
    victims += [["--queues pictures"]] * 4
    victims += [["captions.process.isolation"]] * 4 + [[]] * 2  # And on top of those, readers and the whole site.
    chance.shuffle(victims)
    with ExitStack() as stack, ThreadPoolExecutor(6) as senders:
        origin, receiver = stack.enter_context(offering()), stack.enter_context(receiving())
        hosts = {
            "CAPTIONWATCH_FETCH_HOSTS": f"127.0.0.1:{origin.server_port}",
            "CAPTIONWATCH_WEBHOOK_PRIVATE": "127.0.0.1",
        }
        server = stack.enter_context(serve(data, **hosts))
        browser, platform, process = sign_up(server), start_platform(data, server), server.process
        platform.call("POST", "/api/v1/webhooks", json={"url": receiver.url})

        def send(number):
            """A third go by address, and half of those are cut short at the first try."""
            if number % 3:
                return senders.submit(platform.send, contents[number])
            answers = [answer(contents[number])[:-1]] * (number % 2) + [slowly(contents[number])]
            return senders.submit(send_address, platform, origin.offer(*answers))

        sent, repeats, failures = {}, {}, []
        for turn, words in enumerate(victims):
            # Each kill meets uploads on their way, and fetches and scans that have begun.
            platform.call("GET", "/healthz")
            numbers = range(turn, len(contents), len(victims))
            sent |= {number: send(number) for number in numbers}
            if turn % 4 == 0:
                repeats[turn + 1] = senders.submit(send_address, platform, origin.offer(answer(contents[turn + 1])))
                failures.append(senders.submit(send_address, platform, origin.offer(answer(status=404))))
            if turn == 2 * len(victims) // 3:
                pair = sent[with_keyword].result(), sent[with_keyword + len(kinds)].result()
                group = senders.submit(decide_with_copies, platform, browser, *pair)
                ruling = senders.submit(decide_alone, platform, sent[without_keyword].result())
            if words != ["gunicorn"]:
                sent[numbers[-3]].result()
            time.sleep(chance.uniform(0, 0.1 if words == ["gunicorn"] else 0.5))
            if words:
                with suppress(psutil.NoSuchProcess):
                    chance.choice(eventually(lambda: below(process, *words))).kill()  # noqa: B023
            else:
                children = below(process)
                process.kill()
                eventually(lambda: all(map(gone, children)))  # noqa: B023
                process = stack.enter_context(started(data, "serve", *port(server), **hosts))
            time.sleep(chance.uniform(0.5, 2))
        ids = [sent[number].result() for number in range(len(contents))]
        decided_together, _ = group.result(), ruling.result()

        reports = [platform.result(uid) for uid in ids]
        assert [outcome(report) for report in reports] == [outcome(calm[n % len(kinds)]) for n in range(len(ids))]
        assert [report["sha256"] for report in reports] == [hashlib.sha256(body).hexdigest() for body in contents]
        for number, repeat in repeats.items():
            assert platform.result(repeat.result())["sha256"] == reports[number]["sha256"]
        assert {platform.result(failure.result())["scan"] for failure in failures} == {"failed"}
        assert len(platform.call("GET", "/api/v1/videos?limit=500").json()["items"]) == 200 + len(failures)
        assert platform.figure(COMPLETED) == 200

        assert len(decided_together) > 1
        for number, report in enumerate(reports):
            deciders = [
                d["by"] for d in platform.call("GET", f"/api/v1/videos/{report['id']}/decisions").json()["items"]
            ]
            if calm[number % len(kinds)]["state"] == "violation":
                assert deciders == ["Automatic"]
            elif (report["same_as"] or report["id"]) in decided_together:
                assert deciders == ["admin"]
            else:
                assert deciders == (["test (API)"] if number == without_keyword else [])

        # The advert with no keyword is still one group: its copies follow the violation into the queue, and out again.
        ruled, *copies = ids[without_keyword :: len(kinds)]
        eventually(lambda: {platform.video(uid)["state"] for uid in copies} == {"review"})
        platform.call("POST", f"/api/v1/videos/{ruled}/undo")
        eventually(lambda: {platform.video(uid)["state"] for uid in copies} == {"clean"})

        for uid in [*ids, *(extra.result() for extra in (*repeats.values(), *failures))]:
            eventually(lambda: latest_messages(receiver).get(uid, {}).get("version") == platform.video(uid)["version"])  # noqa: B023
        print("Tasks taken back from a dead worker:", retries := platform.figure("scan_retries_total"))
        assert retries
        eventually(lambda: not [*data.glob("incoming/*"), *data.glob("drafts/*")])
        if not services.EVERYWHERE:
            eventually(lambda: len(list(data.glob("media/videos/*/*/original*"))) == 200)


def test_the_same_file_sent_at_the_same_instant_is_read_once(tmp_path, clips):
    with serve(tmp_path) as server, ThreadPoolExecutor(8) as senders:
        platform = Platform(tmp_path, server.address, TERMS)
        for number in range(5):
            [uid] = set(senders.map(platform.send, [distinct(clips[0], number)] * 8))
            assert platform.result(uid)["flagged"]
        assert platform.figure(COMPLETED) == 5


def test_clips_pass_three_hour_films_on_one_worker_and_the_films_finish_under_them(tmp_path, clips):
    film = repeated(clips[0], tmp_path / "film.mp4", times=45, stretch=60)
    with serve(tmp_path / "data", "--workers", "1", CAPTIONWATCH_MAX_STALL_SECONDS="5") as server:
        platform = Platform(tmp_path / "data", server.address, TERMS)
        films = [platform.send(distinct(film, number)) for number in range(2)]
        eventually(lambda: platform.video(films[0])["scan"] == "scanning")
        assert platform.result(platform.send(clips[1].read_bytes()))["flagged"]
        assert [platform.video(uid)["scan"] for uid in films] == ["scanning", "queued"]
        numbers = iter(range(10_000))

        def film_ends_after_one_more_clip():
            platform.result(platform.send(distinct(clips[1], next(numbers))))
            return platform.video(films[0])["scan"] != "scanning"

        eventually(film_ends_after_one_more_clip, 400)
        done = platform.video(films[0])
        assert (done["scan"], done["duration"], len(done["detections"])) == ("complete", pytest.approx(10800, 0.01), 45)


def test_workers_join_from_elsewhere_outlast_the_database_and_hand_back_their_own(tmp_path, clips):
    shared = services.database(str(tmp_path)) | services.bucket(str(tmp_path)) | services.redis(str(tmp_path))
    film = repeated(clips[0], tmp_path / "film.mp4", times=1000)

    def readers():
        with psycopg.connect(shared["DATABASE_URL"]) as database:
            return dict(database.execute("SELECT video_id, worker FROM moderation_scan WHERE status = 'scanning'"))

    with ExitStack() as stack:
        server = stack.enter_context(serve(tmp_path / "site", "--workers", "0", **shared))
        assert not below(server.process, "redis-server") + below(server.process, "--queues scans")
        platform = Platform(tmp_path / "site", server.address, TERMS, **shared)
        machines = [
            stack.enter_context(started(tmp_path / name, "worker", "--workers", "1", **shared)) for name in "ab"
        ]
        for number in range(2):
            platform.send(distinct(film, number))
        before = eventually(lambda: len(readers()) == 2 and readers())

        with psycopg.connect(shared["DATABASE_URL"]) as database:
            database.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid <> pg_backend_pid()"
            )
        for number in range(4):
            assert platform.result(platform.send(distinct(clips[0], number)))["flagged"]
        assert readers() == before

        machines[0].terminate()
        assert machines[0].wait(60) == 0
        assert len(readers().items() & before.items()) == len(readers()) == 1
        assert platform.figure("scan_retries_total") == 0
