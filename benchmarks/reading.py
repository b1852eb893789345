"""Times `./run extract` on a folder of clips, beside decoding them alone and RapidOCR on sampled frames."""

import argparse
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import av

RUN = Path(__file__).parents[1] / "run"
# RapidOCR at its fastest: the detector sees 640 pixels, and no line is tested for being upside down.
TUNED = {"Global.use_cls": False, "Det.limit_type": "max", "Det.limit_side_len": 640}


def is_video(path: Path) -> bool:
    """By its content, since a folder of clips often holds their transcripts too."""
    try:
        with av.open(str(path)) as container:
            return bool(container.streams.video) and container.format.name != "tty"  # FFmpeg plays text files too.
    except av.FFmpegError:
        return False


def decode(clips: list[Path], look: Callable[[Any], object] | None = None, rate: float = 1) -> None:
    """Decode every frame on all cores, and hand `rate` frames a second to `look`."""
    for clip in clips:
        with av.open(str(clip)) as container:
            container.streams.video[0].thread_type = "AUTO"
            looks = 0
            for frame in container.decode(video=0):
                if look and (frame.time or 0) * rate >= looks + 0.5:
                    looks += 1
                    look(frame.to_ndarray(format="bgr24"))


def extract(clips: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        if subprocess.run([RUN, "extract", *clips, "--out", folder]).returncode:
            raise SystemExit("Not every clip was read whole, so the times could not be compared.")


def seconds(job: Callable[[], None]) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--glob", default="*", help="which of its videos to time (default: all)")
    parser.add_argument("--rounds", type=int, default=3, help="the best round of extract and of decoding counts")
    parser.add_argument("--rate", type=float, default=1, help="frames a second for RapidOCR; 0 leaves it out")
    options = parser.parse_args()
    clips = [path for path in sorted(options.folder.glob(options.glob)) if is_video(path)]
    if not clips:
        parser.error(f"no video in {options.folder} matches {options.glob}")
    rounds = [(seconds(lambda: extract(clips)), seconds(lambda: decode(clips))) for _ in range(options.rounds)]
    ours, alone = map(min, zip(*rounds, strict=True))
    times = {"./run extract, with start-up": ours, "decoding alone": alone}
    if options.rate:
        from rapidocr import RapidOCR

        engine = RapidOCR(params={"Global.log_level": "critical", **TUNED})
        times[f"RapidOCR tuned, at {options.rate:g} fps"] = seconds(lambda: decode(clips, engine, options.rate))
    for name, spent in times.items():
        print(f"{name:32} {spent:8.2f} s {spent / alone:7.2f} x decoding {spent / ours:7.2f} x extract")
    print(f"Peak memory of extract: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
