"""The whole site, as its users run it, while its processes are killed."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from fractions import Fraction

import av
import psutil
import psycopg
import pytest

from tests.helpers import services
from tests.helpers.clips import Text, draw_clip
from tests.helpers.serving import Platform, below, eventually, gone, serve, started

pytestmark = pytest.mark.full

TERMS = ["casino", "加微信", "카지노"]
LINES = ["Join our casino", "请加微信领取", "카지노 입장", "Nothing to see", "今天天气很好"]
COMPLETED = 'scans_total{status="complete"}'


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    texts = [[Text(line, 0.4, 1.6), Text(LINES[n - 2], 2, 3.6)] for n, line in enumerate(LINES)]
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


def test_thirty_kills_lose_stick_and_double_none_of_two_hundred_uploads(tmp_path, clips):
    contents = [distinct(clips[number % len(clips)], number) for number in range(200)]

    def outcomes(platform, ids):
        return [{key: platform.result(uid)[key] for key in ("scan", "flagged", "detections")} for uid in ids]

    with serve(tmp_path / "calm") as server:
        platform = Platform(tmp_path / "calm", server.address, TERMS)
        calm = outcomes(platform, list(map(platform.send, contents)))
    assert all(outcome["scan"] == "complete" for outcome in calm)
    assert sum(len(outcome["detections"]) for outcome in calm) == 240

    chance, data = random.Random(1), tmp_path / "faults"
    victims = [["--queues scans"]] * 12 + [["redis-server"]] * 6 + [["gunicorn"]] * 8 + [["--queues matching"]] * 4
    victims += [["captions.process.isolation"]] * 4 + [[]] * 2  # And on top of those, readers and the whole site.
    chance.shuffle(victims)
    with ExitStack() as stack, ThreadPoolExecutor(4) as senders:
        server = stack.enter_context(serve(data))
        platform, sent = Platform(data, server.address, TERMS), []
        for turn, words in enumerate(victims):
            # Each kill meets uploads on their way, and scans that have begun.
            platform.call("GET", "/healthz")
            for number in range(turn, len(contents), len(victims)):
                sent.append((number, senders.submit(platform.send, contents[number])))
            if words != ["gunicorn"]:
                sent[-3][1].result()
            time.sleep(chance.uniform(0, 0.1 if words == ["gunicorn"] else 0.5))
            if words:
                with suppress(psutil.NoSuchProcess):
                    chance.choice(eventually(lambda: below(server.process, *words))).kill()  # noqa: B023
            else:
                children = below(server.process)
                server.process.kill()
                eventually(lambda: all(map(gone, children)))  # noqa: B023
                server = stack.enter_context(serve(data, *port(server)))
            time.sleep(chance.uniform(0.5, 2))
        ids = [upload.result() for _, upload in sorted(sent)]
        assert outcomes(platform, ids) == calm
        assert len(set(ids)) == platform.figure(COMPLETED) == 200
        print("Scans taken back from a dead worker:", retries := platform.figure("scan_retries_total"))
        assert retries
        eventually(lambda: not [*data.glob("incoming/*"), *data.glob("drafts/*")])
        if not services.EVERYWHERE:
            eventually(lambda: len(list(data.glob("media/videos/*/*/original"))) == 200)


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
