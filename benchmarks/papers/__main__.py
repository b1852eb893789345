"""Prints the tables of the three papers for a folder of clips, with the published figures in brackets.

The folder holds NAME.mp4 and NAME.truth.json, whose "captions" each have "start", "end", "text" and "box". Names
begin with news_, film_ or short_, and end in the language: zh, ko or en.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.papers import measures, rivals
from benchmarks.papers.clips import Frame, Locator, frame_by_frame, frames, whole_video
from captions.geometry import Box
from captions.papers import binary, classifiers, finder, huang, jung, projection, song
from captions.papers.huang.homogeneity import homogeneity
from captions.recognition.recogniser import recognise
from captions.training.data import sources
from captions.training.targets import papers as training
from captions.video.pictures.picture import Image

Row = tuple[str, Sequence[float], Sequence[float]]  # What was run, its figures here, and those published.
PREFACE = """The data differs from the papers', and so does the recogniser: ours is twenty years younger.
Frames are sampled once a second. "Whole video" is what `extract` reports for those times."""
PUBLISHED_BLOCKS = {
    "Roberts": (83.94, 85.83, 83.71),
    "Sobel": (79.58, 87.30, 78.62),
    "Canny": (81.64, 73.42, 82.65),
    "LoG": (85.37, 70.25, 87.25),
    "Wavelet": (86.39, 85.30, 87.51),
    "Fuzzy homogeneity": (88.82, 87.30, 90.39),
}
PUBLISHED_ICDAR = {
    "LoG": (79.28, 51.12, 62.16),
    "Wavelet": (82.21, 54.23, 65.35),
    "Fuzzy homogeneity": (85.75, 56.56, 68.18),
}
PUBLISHED_CHARACTERS = {
    "zh": ((56.34, 59.12), (64.90, 68.24), (81.15, 83.11)),
    "en": ((89.12, 90.28), (82.71, 86.31), (92.11, 93.45)),
}
Maps = dict[str, tuple[huang.Mapping, classifiers.Svm]]


def refined(marks: Callable[[Image], Image]) -> Locator:
    return lambda grey: projection.lines(grey, marks(grey))


def song_location(sampled: list[Frame]) -> Iterator[Row]:
    def components(grey: Image) -> list[Box]:
        return projection.regions(projection.stretched(song.marks(grey), grey.shape))

    yield "Multi-scale location", measures.located(frame_by_frame(sampled, components)), (98.38, 21.59)
    yield "Refined", measures.located(frame_by_frame(sampled, refined(song.marks))), (91.65, 1.94)
    yield "song, whole video", measures.located(whole_video(sampled, "song")), (91.65, 1.94)
    yield "Default, whole video", measures.located(whole_video(sampled)), ()


def song_reading(language: str, sampled: list[Frame]) -> Iterator[Row]:
    otsu, niblack, kmeans = PUBLISHED_CHARACTERS[language]
    for name, reader, published in (
        ("Otsu", binary.reader(rivals.otsu, recognise), otsu),
        ("Niblack", binary.reader(rivals.niblack, recognise), niblack),
        ("K-means, brightest cluster", binary.reader(rivals.brightest_cluster, recognise), kmeans),
        ("K-means, our choice of clusters", finder.reader("song", recognise), kmeans),
        ("Not binarised", recognise, ()),
    ):
        yield name, measures.characters(frame_by_frame(sampled, refined(song.marks), reader)), published
    yield "song, whole video", measures.characters(whole_video(sampled, "song")), kmeans
    yield "Default, whole video", measures.characters(whole_video(sampled)), ()


def huang_blocks(maps: Maps, sampled: list[Frame]) -> Iterator[Row]:
    def covered(lines: list[list[measures.Line]]) -> Image:
        covers = (
            training.block_cover(finder.luma(f.picture), [Box(*(round(v / f.scale) for v in box)) for box, _ in own])
            for f, own in zip(sampled, lines, strict=True)
        )
        return np.concatenate([cover.ravel() for cover in covers]) >= training.TEXT_COVER

    is_text = covered([frame.truth for frame in sampled])
    for name, (mapping, svm) in maps.items():
        called = [huang.attributes(mapping(huang.scaled(finder.luma(f.picture))), svm).ravel() for f in sampled]
        yield name, measures.blocks(is_text, np.concatenate(called)), PUBLISHED_BLOCKS[name]
    yield "Default, whole video", measures.blocks(is_text, covered([found for _, found in whole_video(sampled)])), ()


def huang_regions(maps: Maps, sampled: list[Frame]) -> Iterator[Row]:
    for name, (mapping, svm) in maps.items():
        if name in PUBLISHED_ICDAR:
            locate = refined(partial(huang.marks, mapping=mapping, svm=svm))
            yield name, measures.icdar(frame_by_frame(sampled, locate)), PUBLISHED_ICDAR[name]
    published = PUBLISHED_ICDAR["Fuzzy homogeneity"]
    yield "The same, with the veto", measures.icdar(frame_by_frame(sampled, refined(huang.marks), recognise)), published
    yield "huang, whole video", measures.icdar(whole_video(sampled, "huang")), published
    yield "Default, whole video", measures.icdar(whole_video(sampled)), ()


def jung_reading(published: Sequence[float], sampled: list[Frame]) -> Iterator[Row]:
    for name, marks in (
        ("One threshold", partial(jung.marks, local=False, doubled=False)),
        ("Local thresholds", partial(jung.marks, doubled=False)),
        ("The same, small frames doubled", jung.marks),
    ):
        results = frame_by_frame(sampled, refined(marks), finder.reader("jung", recognise))
        yield name, measures.characters(results), published
    yield "jung, whole video", measures.characters(whole_video(sampled, "jung")), published
    yield "Default, whole video", measures.characters(whole_video(sampled)), ()


def rival_maps() -> Maps:
    """Each with an SVM fitted as ours was, to the same scenes."""
    from captions.training.data.scenes import scenes

    sources.install()
    drawn = list(scenes(Random(1), training.SCENES))
    return {name: (mapping, training.fit_svm(Random(1), drawn, mapping)) for name, mapping in rivals.MAPS.items()}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.papers", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--quick", action="store_true", help="leave out Huang's rivals, which need training's sources")
    options = parser.parse_args()
    if not options.quick and not find_spec("fontTools"):
        parser.error("Huang's rivals need fonttools and training's sources (see docs/models.md). Or pass --quick.")
    if not frames(options.folder, "news_*", "film_*", "short_ko"):
        parser.error(f"no news_*, film_* or short_ko clip with a .truth.json in {options.folder}")

    def table(title: str, clips: str, columns: str, rows: Callable[[list[Frame]], Iterator[Row]]) -> None:
        sampled = frames(options.folder, *clips.split(", "))
        print(f"\n| {title}: {clips}, {len(sampled)} frames | {columns} |\n|---{'|---' * (columns.count('|') + 1)}|")
        for name, figures, published in rows(sampled) if sampled else ():
            cells = (
                f"{figure:.1f}" + (f" ({published[i]:g})" if published else "") for i, figure in enumerate(figures)
            )
            print(f"| {name} | {' | '.join(cells)} |", flush=True)

    print(PREFACE)
    table("Song's table 1", "news_*", "Boxes found | False boxes", song_location)
    table("Song's table 2", "news_zh", "Characters right | Precision", partial(song_reading, "zh"))
    table("Song's table 3", "news_en", "Characters right | Precision", partial(song_reading, "en"))
    print("\nJung's paper does not define a correct find, so we count the characters read.")
    table("Jung's table 1, shows", "film_ko, short_ko", "Recall | Precision", partial(jung_reading, (70, 89)))
    table("Jung's table 1, news", "news_ko", "Recall | Precision", partial(jung_reading, (69, 83)))
    maps = ({} if options.quick else rival_maps()) | {"Fuzzy homogeneity": (homogeneity, classifiers.svm())}
    table("Huang's table 1", "film_*, news_*", "F | Text blocks | Other blocks", partial(huang_blocks, maps))
    table("Huang's table 2", "film_*, news_*", "p′ | r′ | f", partial(huang_regions, maps))


if __name__ == "__main__":
    main()
