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


def decode(clips: list[Path], look: Callable[[Any], object] | None = None, rate: float = 2) -> None:
    """Decode every frame on all cores, and hand `rate` frames a second to `look`."""
    for clip in clips:
        with av.open(str(clip)) as container:
            container.streams.video[0].thread_type = "AUTO"
            looks = 0
            for frame in container.decode(video=0):
                if look and frame.time * rate >= looks + 0.5:
                    looks += 1
                    look(frame.to_ndarray(format="bgr24"))


def extract(clips: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([RUN, "extract", *clips, "--out", folder], check=True)


def seconds(job: Callable[[], None]) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--glob", default="*.mp4")
    parser.add_argument("--rounds", type=int, default=3, help="the best round of extract and of decoding counts")
    parser.add_argument("--rate", type=float, default=2, help="frames a second for RapidOCR; 0 leaves it out")
    options = parser.parse_args()
    clips = sorted(options.folder.glob(options.glob))
    if not clips:
        parser.error(f"no {options.glob} in {options.folder}")
    rounds = [(seconds(lambda: extract(clips)), seconds(lambda: decode(clips))) for _ in range(options.rounds)]
    ours, alone = map(min, zip(*rounds, strict=True))
    times = {"./run extract, with start-up": ours, "decoding alone": alone}
    if options.rate:
        from rapidocr import RapidOCR

        engine = RapidOCR(params={"Global.log_level": "critical"})
        times[f"RapidOCR, {options.rate:g} frames a second"] = seconds(lambda: decode(clips, engine, options.rate))
    for name, spent in times.items():
        print(f"{name:32} {spent:8.2f} s {spent / alone:7.2f} x decoding {spent / ours:7.2f} x extract")
    print(f"Peak memory of extract: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
