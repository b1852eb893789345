"""The `extract` command: reads videos and writes one result file for each."""

import argparse
import json
import multiprocessing
import os
import signal
import sys
from collections import Counter
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from threading import Thread
from typing import Any, Literal

from tqdm import tqdm

from captions.cores import usable_cores
from captions.reading import read
from captions.recipe import ENGINES, METHODS, Recipe, RecipeError
from captions.subtitles import render
from captions.video import VideoError

_Outcome = tuple[bool, str]  # Whether the whole video was read, and what the user should be told.
_shares: Any = None  # In each worker: the share done of every video, in memory that the parent sees too.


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
    parser.add_argument("--method", choices=METHODS, default="", help="find the lines as one of the papers does")
    parser.add_argument("--engine", choices=ENGINES, default="", help="read the lines with another recogniser")
    parser.add_argument("--languages", default="", metavar="CODES", help="the engine's, such as th,en (default: en)")
    return parser


def _start(shares: Any) -> None:
    global _shares
    _shares = shares
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker whose parent was killed would otherwise wait for its next video for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _extract(index: int, video: Path, result: Path, form: Literal["json", "srt", "vtt"], recipe: Recipe) -> _Outcome:
    try:
        reading = read(video, **recipe._asdict(), progress=lambda share: _shares.__setitem__(index, share))
        text = json.dumps(reading.to_json(), ensure_ascii=False) if form == "json" else render(reading.captions, form)
        result.write_text(text, "utf-8")
    except (VideoError, OSError) as error:
        return False, str(error)
    finally:
        _shares[index] = 1
    if not reading.complete:
        return False, f"Not all of it was read. {reading.reason}"
    return (
        True,
        f"Text at {reading.unread[0].start:.1f} s is in a script that cannot be read." if reading.unread else "",
    )


def _outcome(job: Future[_Outcome]) -> _Outcome:
    try:
        return job.result()
    except BrokenProcessPool:
        return False, "Not read, because a reading process was killed or crashed."
    except Exception as error:
        return False, f"Reading failed: {error!r}"


def main(argv: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    videos = list(dict.fromkeys(options.videos))
    recipe = Recipe(
        options.thorough, options.method, options.engine, tuple(options.languages.replace(",", " ").split())
    )
    try:
        recipe.check()
        options.out.mkdir(parents=True, exist_ok=True)
    except RecipeError as error:
        parser.error(str(error))
    except OSError as error:
        parser.error(f"cannot make the folder {options.out}: {error.strerror}")
    results = [options.out / f"{name}.{options.format}" for name in result_names(videos)]
    shares = multiprocessing.RawArray("d", len(videos))
    with ProcessPoolExecutor(min(usable_cores(), len(videos)), initializer=_start, initargs=(shares,)) as pool:
        # The largest go first, so that no core is left idle at the end.
        order = sorted(range(len(videos)), key=lambda index: -_size(videos[index]))
        jobs = {pool.submit(_extract, i, videos[i], results[i], options.format, recipe): i for i in order}
        bar = tqdm(
            total=len(videos), disable=None, leave=False, bar_format="{percentage:3.0f}% |{bar}| {remaining} left"
        )
        status = 0
        try:
            while jobs:
                for job in wait(jobs, 0.2).done:
                    (whole, note), video = _outcome(job), videos[jobs.pop(job)]
                    status |= not whole
                    if note:
                        bar.write(f"{video}: {note}", sys.stderr)
                bar.update(sum(shares) - bar.n)
        except KeyboardInterrupt:
            for worker in multiprocessing.active_children():
                worker.kill()
            status = 130
        bar.close()
    return status
