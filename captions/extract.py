"""The `extract` command: reads videos and writes one result file for each."""

import argparse
import json
import os
import sys
from collections import Counter
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path
from threading import Event

from tqdm import tqdm

from captions.reading import read
from captions.subtitles import render
from captions.video import VideoError


def result_names(videos: list[Path]) -> list[str]:
    """The stem; the whole name where stems collide; and that with a number where names do too."""
    stems = Counter(video.stem.casefold() for video in videos)
    names: dict[str, str] = {}
    for video in videos:
        name = base = video.stem if stems[video.stem.casefold()] == 1 else video.name
        number = 1
        while name.casefold() in names:
            number += 1
            name = f"{base}.{number}"
        names[name.casefold()] = name
    return list(names.values())


def _size(video: Path) -> int:
    return os.path.getsize(video) if os.path.isfile(video) else 0  # noqa: PTH113, PTH202 (Path.is_file can raise)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("captionwatch extract", description="Read the text burned into videos.")
    parser.add_argument("videos", nargs="+", type=Path, metavar="VIDEO")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="the folder for the results")
    parser.add_argument("--format", choices=("json", "srt", "vtt"), default="json")
    parser.add_argument("--thorough", action="store_true", help="also read text that shows for a single frame")
    return parser


def main(argv: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    videos = list(dict.fromkeys(options.videos))
    try:
        options.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot make the folder {options.out}: {error.strerror}")
    bar = tqdm(total=len(videos), disable=None, leave=False, bar_format="{percentage:3.0f}% |{bar}| {remaining} left")
    shares = dict.fromkeys(videos, 0.0)
    interrupted = Event()

    def extract(video: Path, name: str) -> bool:
        def progress(share: float) -> None:
            if interrupted.is_set():
                raise CancelledError
            step, shares[video] = share - shares[video], share
            bar.update(step * 0.999)  # Rounding must not carry the bar past its end.

        try:
            reading = read(video, thorough=options.thorough, progress=progress)
            if options.format == "json":
                text = json.dumps(reading.to_json(), ensure_ascii=False)
            else:
                text = render(reading.captions, options.format)
            (options.out / f"{name}.{options.format}").write_text(text, "utf-8")
            fault = reading.reason and f"Not all of it was read. {reading.reason}"
            if reading.unread:
                bar.write(
                    f"{video}: Text at {reading.unread[0].start:.1f} s is in a script that cannot be read.", sys.stderr
                )
        except (VideoError, OSError) as error:
            fault = str(error)
        progress(1)
        if fault:
            bar.write(f"{video}: {fault}", sys.stderr)
        return not fault

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with bar, ThreadPoolExecutor(cores) as pool:
        try:
            # The largest go first, so that no core is left idle at the end.
            jobs = sorted(zip(videos, result_names(videos), strict=True), key=lambda job: -_size(job[0]))
            return 0 if all(list(pool.map(lambda job: extract(*job), jobs))) else 1
        except KeyboardInterrupt:
            interrupted.set()
            pool.shutdown(cancel_futures=True)
            return 130
