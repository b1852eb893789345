"""Times a folder of MP4 clips through the API and the workers: python -m benchmarks.workers FOLDER"""

import os
import sqlite3
import statistics
import subprocess
import time
from argparse import ArgumentParser
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import psycopg

from benchmarks.running_site import COMMAND, cpu_seconds, site
from captions.video.survey import survey

# What a process is, by the first of these words in its command or its parent's.
PARTS = {
    "gunicorn": "web server",
    "--queues scans": "scan workers",
    "--queues": "other workers",
    "-server": "Redis",
    "postgres": "PostgreSQL",
    "weed": "S3 server",
}
DAY = 24 * 3600


def copies(clips: list[Path], times: int, folder: Path) -> list[Path]:
    """The same videos in other bytes, since a repeated file is read only once."""
    made = {folder / f"{turn}-{clip.name}": clip for turn in range(times) for clip in clips}
    for number, (copy, clip) in enumerate(made.items()):
        copy.write_bytes(clip.read_bytes() + (16).to_bytes(4) + b"free" + number.to_bytes(8))
    return list(made)


def batch(clips: list[Path], folder: Path) -> None:
    began = time.perf_counter()
    subprocess.check_call([*COMMAND, "extract", *clips, "--out", folder])
    alone = time.perf_counter() - began
    with site() as server:
        server.settle()
        served = server.read(clips)
    print(f"extract {alone:.1f} s; by API and workers {served:.1f} s, which is {served / alone:.2f} times as long")


def scaling(clips: list[Path], folder: Path) -> None:
    # Enough that the last clip, which one worker reads while the other has none, hardly counts.
    warming, clips, times = clips[:4], copies(clips, 4, folder), []
    for count in (1, 2):
        with site(readers=0) as server:
            for core in sorted(os.sched_getaffinity(0))[:count]:
                server.start("worker", "--workers", "1", core=core)
            server.read(warming)  # A rate is that of a site that has been running.
            server.settle()
            times.append(server.read(clips))
    one, two = times
    print(
        f"{len(clips)} clips: one one-core worker {one:.1f} s; two {two:.1f} s, which is {one / two:.2f} times the rate"
    )


def pages(clips: list[Path], folder: Path) -> None:
    with site() as server, ThreadPoolExecutor(1) as platform:
        browser = server.sign_in()
        server.read(clips[:1])
        paths = {"queue": "/queue/", "clip": f"/videos/{server.send(clips[:1])[0]}/", "overview": "/overview/"}

        def visit(times: dict[str, list[float]]) -> None:
            for name, path in paths.items():
                began = time.perf_counter()
                answer = browser.get(server.address + path, allow_redirects=False)
                times[name].append(1000 * (time.perf_counter() - began))
                assert answer.status_code == 200, path
                time.sleep(0.1)

        idle, busy = defaultdict[str, list[float]](list), defaultdict[str, list[float]](list)
        reading = platform.submit(server.read, copies(clips, 1, folder))
        while not reading.done():
            visit(busy)
        reading.result()
        server.settle()
        for _ in range(15):
            visit(idle)
    for name, times in busy.items():
        at_rest, median, high = (
            statistics.median(idle[name]),
            statistics.median(times),
            statistics.quantiles(times, n=20)[-1],
        )
        print(f"{name} page: {at_rest:.0f} ms at rest; while all cores scan {median:.0f} ms, 95% within {high:.0f} ms")


def _usage() -> dict[str, tuple[float, float]]:
    """CPU seconds and resident bytes of each part."""
    usage: dict[str, tuple[float, float]] = defaultdict(lambda: (0, 0))
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            decodes = "captions.process.isolation" in " ".join(process.cmdline())
            command = " ".join(((decodes and process.parent()) or process).cmdline())
            part = next((name for word, name in PARTS.items() if word in command), "supervisor")
            part = f"decoding for the {part}" if decodes else part
            usage[part] = usage[part][0] + cpu_seconds(process), usage[part][1] + process.memory_info().rss
    return usage


def _costs(clips: list[Path], folder: Path, variables: dict[str, str]) -> None:
    with site(variables=variables) as server:

        def stored() -> int:
            if url := variables.get("DATABASE_URL"):
                with psycopg.connect(url) as database:
                    return int(next(database.execute("SELECT pg_database_size(current_database())"))[0])
            with closing(sqlite3.connect(server.data / "captionwatch.sqlite3")) as file:
                return int(
                    next(file.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"))[0]
                )

        server.read(clips[:4])  # Loads the models, which a long-lived site does once.
        server.settle()
        size, before, sent = stored(), _usage(), copies(clips, 2, folder)
        server.read(sent)
        server.settle()
        for part, (cpu, memory) in sorted(_usage().items()):
            each = (cpu - before[part][0]) / len(sent)
            cores = f"{each * 1e6 / DAY:.2f} cores for a million a day"
            print(f"  {part}: {1000 * each:.0f} ms a video, {cores}, {memory / 1e6:.0f} MB")
        print(f"  database: {(stored() - size) / len(sent) / 1000:.0f} kB a video")


def costs(clips: list[Path], folder: Path) -> None:
    """Needs the servers that `./run test --full` installs."""
    print("On SQLite and the disk:")
    _costs(clips, folder, {})
    print("On PostgreSQL and S3:")
    services = import_module("tests.helpers.services")
    _costs(clips, folder, services.database("costs") | services.bucket("costs"))


def write_lock(clips: list[Path], folder: Path) -> None:
    """SQLite has one writer at a time, so the time for which a video holds its lock bounds the site's rate."""
    with site() as server, ThreadPoolExecutor(1) as platform:
        server.read(clips[:4])
        held: list[bool] = []
        reading = platform.submit(server.read, copies(clips, 1, folder))
        with closing(sqlite3.connect(server.data / "captionwatch.sqlite3", timeout=0)) as database:
            while not reading.done():
                try:
                    database.executescript("BEGIN IMMEDIATE; ROLLBACK")
                    held.append(False)
                except sqlite3.OperationalError:
                    held.append(True)
                time.sleep(0.002)
    each = statistics.fmean(held) * reading.result() / len(clips)
    print(f"SQLite's write lock is held {1000 * each:.0f} ms a video, which allows {DAY / each:,.0f} a day")


def uploads(clips: list[Path], folder: Path) -> None:
    with site(readers=0) as server:
        server.send(clips)
        server.settle()
        sent, began = copies(clips, 1 + 100 // len(clips), folder), time.perf_counter()
        server.send(sent)
        print(f"With no reader, the web server takes {len(sent) / (time.perf_counter() - began):.1f} uploads a second")


def main() -> None:
    measures = {measure.__name__: measure for measure in (batch, scaling, pages, uploads, write_lock, costs)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=measures, default=list(measures))
    options = parser.parse_args()
    clips = sorted(options.folder.glob("*.mp4"))
    length, size = (
        statistics.fmean(values) for values in zip(*((survey(c).seconds, c.stat().st_size) for c in clips), strict=True)
    )
    print(f"{len(clips)} clips, of {length:.0f} s and {size / 1e6:.1f} MB on average")
    for name in options.only:
        with TemporaryDirectory() as folder:
            measures[name](clips, Path(folder))


if __name__ == "__main__":
    main()
