"""The `extract` command: reads videos and writes one result file for each."""

import argparse
import json
import os
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from pathlib import Path
from threading import Event, get_ident
from typing import Literal

from tqdm import tqdm

from captions.cli.subtitles import render
from captions.errors import RecipeError, VideoError
from captions.limits import limits
from captions.pipeline.isolated_reading import read_isolated
from captions.pipeline.recipe import ENGINES, METHODS, Recipe
from captions.process.cores import usable_cores
from captions.process.isolation import Progress, isolated

_Outcome = tuple[bool, str]  # Whether the whole video was read, and what the user should be told.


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


def _declared_seconds(video: Path) -> float:
    from captions.video.opening import declared_duration, open_video  # Only a child loads FFmpeg.

    with open_video(video) as container:
        return declared_duration(container) or 0


def _seconds(video: Path, watch: Callable[[Progress], None]) -> float:
    """Zero if it cannot be told. Reading the file then names the fault."""
    try:
        return isolated(_declared_seconds, video.absolute(), watch=watch) if video.is_file() else 0
    except (VideoError, OSError):
        return 0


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


def _write(result: Path, text: str) -> None:
    """All or nothing, so that neither a full disk nor a kill leaves half a result."""
    draft = result.with_name(f".{os.getpid()}-{get_ident()}.part")
    try:
        draft.write_text(text, "utf-8")
        draft.replace(result)
    finally:
        draft.unlink(missing_ok=True)


def _extract(
    video: Path, result: Path, form: Literal["json", "srt", "vtt"], recipe: Recipe, watch: Callable[[Progress], None]
) -> _Outcome:
    try:
        reading = read_isolated(video, recipe, watch)
        text = json.dumps(reading.to_json(), ensure_ascii=False) if form == "json" else render(reading.captions, form)
        _write(result, text)
    except (VideoError, RecipeError, OSError) as error:
        return False, str(error)
    if not reading.complete:
        return False, f"Not all of it was read. {reading.reason}"
    if reading.unread:
        return True, f"Text at {reading.unread[0].start:.1f} s cannot be read."
    return True, ""


def main(argv: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    videos = list(dict.fromkeys(options.videos))
    languages = tuple(options.languages.replace(",", " ").split())
    recipe = Recipe(options.thorough, options.method, options.engine, languages)
    try:
        recipe.check()
        limits()
        options.out.mkdir(parents=True, exist_ok=True)
    except (RecipeError, ValueError) as error:
        parser.error(str(error))
    except OSError as error:
        parser.error(f"cannot make the folder {options.out}: {error.strerror}")
    results = [options.out / f"{name}.{options.format}" for name in result_names(videos)]
    shares, interrupted = [0.0] * len(videos), Event()

    def stop_if_interrupted(_: Progress) -> None:
        if interrupted.is_set():
            raise CancelledError

    def extract(index: int) -> _Outcome:
        def watch(progress: Progress) -> None:
            shares[index] = progress.share
            stop_if_interrupted(progress)

        outcome = _extract(videos[index], results[index], options.format, recipe, watch)
        shares[index] = 1
        return outcome

    status = 0
    bar = tqdm(total=len(videos), disable=None, leave=False, bar_format="{percentage:3.0f}% |{bar}| {remaining} left")
    with ThreadPoolExecutor(usable_cores()) as pool, bar:
        try:
            order = list(range(len(videos)))
            if len(videos) > usable_cores():
                # The longest go first, so that no core is left idle at the end. A file's size says little of that.
                seconds = list(pool.map(lambda video: _seconds(video, stop_if_interrupted), videos))
                order.sort(key=lambda index: -seconds[index])
            jobs = {pool.submit(extract, index): videos[index] for index in order}
            while jobs:
                for job in wait(jobs, timeout=0.2).done:
                    (whole, note), video = job.result(), jobs.pop(job)
                    status |= not whole
                    if note:
                        bar.write(f"{video}: {note}", sys.stderr)
                bar.update(sum(shares) - bar.n)
        except KeyboardInterrupt:
            status = 130
        finally:
            interrupted.set()
            pool.shutdown(cancel_futures=True)
    return status
