"""Counts the altered copies that join their original: python -m benchmarks.copies CLIPS_FOLDER WORK_FOLDER

The copies and their transcripts stay in the work folder, and a second run reuses them.
"""

import json
from argparse import ArgumentParser
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import av
import cv2

import captions
from captions.copies.fingerprint import Fingerprint, Shown, fingerprint

ALTERED_CLIPS = 5
INDEXED_KEYS, SEARCHED_KEYS = 16, 300  # As in the site's index.


class Alteration(NamedTuple):
    """`crop` (left, top, right, bottom), `border` and `kept` (start, end) are shares of the picture and the length."""

    crf: int = 26
    scale: float = 1
    mirror: bool = False
    crop: tuple[float, float, float, float] = (0, 0, 0, 0)
    border: float = 0
    kept: tuple[float, float] = (0, 1)
    stamp: str = ""
    frame_step: int = 1


ALTERATIONS = {
    "encoded": Alteration(crf=30),
    "encoded_badly": Alteration(crf=38),
    "half_rate": Alteration(frame_step=2),
    "smaller": Alteration(scale=0.75),
    "half_size": Alteration(scale=0.5),
    "mirrored": Alteration(mirror=True),
    "mirrored_smaller": Alteration(mirror=True, scale=0.67),
    "cropped": Alteration(crop=(0.05, 0.05, 0.05, 0.05)),
    "cropped_more": Alteration(crop=(0.1, 0.1, 0.1, 0.1)),
    "cropped_top": Alteration(crop=(0, 0.15, 0, 0), scale=0.75),
    "bordered": Alteration(border=0.1, scale=0.67),
    "start_cut": Alteration(kept=(0.25, 1)),
    "end_cut": Alteration(kept=(0, 0.75)),
    "both_cut": Alteration(kept=(0.15, 0.85), scale=0.75),
    "first_half": Alteration(kept=(0, 0.5)),
    "second_half": Alteration(kept=(0.5, 1)),
    "number": Alteration(stamp="Call 010-1234-5678", scale=0.75),
    "other_number": Alteration(stamp="Call 010-9876-5432", scale=0.75, crf=32),
    "cut_cropped": Alteration(kept=(0.1, 0.9), crop=(0.04, 0.08, 0.06, 0.02), scale=0.75, crf=32),
    "everything": Alteration(32, 0.75, True, (0.05, 0.05, 0.05, 0.05), kept=(0.1, 0.8), stamp="@reposter"),
}


def _altered(picture: Any, how: Alteration) -> Any:
    height, width = picture.shape[:2]
    left, top, right, bottom = (round(share * side) for share, side in zip(how.crop, [width, height] * 2, strict=True))
    picture = picture[top : height - bottom, left : width - right]
    if how.border:
        border = round(how.border * width)
        picture = cv2.copyMakeBorder(picture, border, border, border, border, cv2.BORDER_CONSTANT)
    height, width = (2 * round(how.scale * side / 2) for side in picture.shape[:2])
    picture = cv2.resize(picture, (width, height))
    if how.mirror:
        picture = cv2.flip(picture, 1)
    for colour, thickness in [((0, 0, 0), 6), ((255, 255, 255), 2)] if how.stamp else []:
        place = (width // 8, height * 9 // 10)
        cv2.putText(picture, how.stamp, place, cv2.FONT_HERSHEY_SIMPLEX, width / 540, colour, thickness)
    return picture


def _seconds(clip: Path) -> float:
    with av.open(str(clip)) as container:
        return (container.duration or 0) / av.time_base


def make_copy(clip: Path, target: Path, how: Alteration) -> None:
    start, end = (share * _seconds(clip) for share in how.kept)
    draft = target.with_suffix(".part")
    with av.open(str(clip)) as source, av.open(str(draft), "w", format="mp4") as output:
        rate = round(source.streams.video[0].average_rate or 30) // how.frame_step
        stream = output.add_stream("libx264", rate, options={"crf": str(how.crf), "preset": "ultrafast"})
        for number, frame in enumerate(source.decode(video=0)):
            if start <= frame.time <= end and number % how.frame_step == 0:
                picture = _altered(frame.to_ndarray(format="bgr24"), how)
                if not stream.codec_context.is_open:
                    stream.height, stream.width = picture.shape[:2]
                output.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="bgr24")))
        output.mux(stream.encode())
    draft.rename(target)


def fingerprint_of(clip: Path, work: Path) -> Fingerprint:
    transcript = work / f"{clip.stem}.json"
    if not transcript.exists():
        transcript.write_text(json.dumps(captions.read(clip).to_json()))
    reading = json.loads(transcript.read_text())
    shown = []
    for line in reading["captions"]:
        top, height = line["box"][1] / reading["height"], line["box"][3] / reading["height"]
        if not line.get("code"):
            shown.append(Shown(line["text"], line["start"], line["end"], top + height / 2, height, line["confidence"]))
    return fingerprint(shown, reading["duration"])


def joins(copy: Fingerprint, original: Fingerprint) -> bool:
    found = set(original.keys()[:INDEXED_KEYS]) & set(copy.keys()[:SEARCHED_KEYS])
    return bool(found) and copy.overlap(original).is_copy


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help=f"a folder of MP4 files. The {ALTERED_CLIPS} shortest are altered")
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    options.work.mkdir(exist_ok=True)
    originals = {clip: fingerprint_of(clip, options.work) for clip in sorted(options.clips.glob("*.mp4"), key=_seconds)}
    wrong = sum(one.overlap(other).is_copy for one, other in combinations(originals.values(), 2))
    results = []
    for clip in [clip for clip in originals if originals[clip].is_distinctive][:ALTERED_CLIPS]:
        for name, how in ALTERATIONS.items():
            if not (path := options.work / f"{clip.stem}.{name}.mp4").exists():
                make_copy(clip, path, how)
            copy = fingerprint_of(path, options.work)
            results.append(joins(copy, originals[clip]))
            wrong += sum(copy.overlap(originals[other]).is_copy for other in originals if other != clip)
            if not results[-1]:
                print(f"Missed {path.name}: {copy.overlap(originals[clip])}", flush=True)
    print(f"{sum(results)} of {len(results)} copies joined their original. Pairs of different clips joined: {wrong}")


if __name__ == "__main__":
    main()
