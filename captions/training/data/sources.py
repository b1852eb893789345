"""The openly licensed fonts, photographs and dictionary that training draws on, and how to get them."""

import shutil
import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import PIL.Image
import platformdirs

FONT_PACKAGES = """
fonts-alee fonts-baekmuk fonts-lexi-gulim fonts-lexi-saebom fonts-nanum fonts-nanum-extra
fonts-naver-d2coding fonts-unfonts-core fonts-unfonts-extra fonts-woowa-bm fonts-open-sans fonts-roboto-unhinted
fonts-noto-core fonts-wqy-zenhei fonts-wqy-microhei fonts-arphic-ukai fonts-arphic-uming fonts-liberation
fonts-dejavu-core fonts-thai-tlwg fonts-kacst fonts-comic-neue
""".split()  # noqa: SIM905
WALLPAPER_PACKAGES = """
mate-backgrounds plasma-workspace-wallpapers ukui-wallpapers lomiri-wallpapers-16.04 lomiri-wallpapers-20.04
""".split()  # noqa: SIM905
# Families that Debian lacks, all under the SIL Open Font License, as Fontsource publishes them on npm.
# Each key is a pattern for the subset and weights that are taken.
WEB_FONTS = {
    "korean-[45789]00": """
        asta-sans@5.3.0 bagel-fat-one@5.3.0 black-han-sans@5.3.0 cute-font@5.2.8 dongle@5.2.7 east-sea-dokdo@5.3.0
        gaegu@5.3.0 gamja-flower@5.3.0 gasoek-one@5.3.0 gothic-a1@5.3.0 gowun-batang@5.3.0 gowun-dodum@5.3.0 gugi@5.3.0
        hahmlet@5.3.0 hi-melody@5.3.0 ibm-plex-sans-kr@5.3.0 noto-sans-kr@5.3.0 noto-serif-kr@5.3.0 orbit@5.3.0
        poor-story@5.3.0 single-day@5.3.1 song-myung@5.2.8 stylish@5.3.1 sunflower@5.3.1""",
    "chinese-simplified-[479]00": """
        ma-shan-zheng@5.3.1 noto-sans-sc@5.3.1 noto-serif-sc@5.3.0 zcool-kuaile@5.3.0 zcool-qingke-huangyou@5.3.0
        zcool-xiaowei@5.3.0""",
    "latin-[456789]00": """
        anton@5.3.0 bangers@5.3.0 dancing-script@5.3.0 great-vibes@5.3.0 kaushan-script@5.3.0 lobster@5.3.0
        montserrat@5.3.0 oswald@5.3.0 pacifico@5.3.0 pretendard@5.3.0""",
}
# Wallpapers show no people, rooms or streets. These OpenCV samples do, and hold no text.
SAMPLE_PHOTOS = """
aero1.jpg aero3.jpg aloeL.jpg baboon.jpg basketball1.png blox.jpg building.jpg butterfly.jpg chicky_512.png fruits.jpg
home.jpg leuvenA.jpg leuvenB.jpg rubberwhale1.png smarties.png squirrel_cls.jpg starry_night.jpg stuff.jpg
""".split()  # noqa: SIM905
STAMP_KINDS = ("animals", "clothes", "food", "hobbies", "household", "people", "plants", "seasonal", "vehicles")
OTHER_PACKAGES = """
fonts-material-design-icons-iconfont fonts-noto-color-emoji hunspell-ko libfribidi0 opencv-doc tuxpaint-stamps-default
""".split()  # noqa: SIM905
PHOTO_WIDTH = 1280  # Pixels to which wallpapers are reduced.

# Training reads only this folder, so a copy of it serves a machine that has no network.
FOLDER = platformdirs.user_cache_path("captionwatch") / "sources"
KOREAN_DICTIONARY = FOLDER / "ko.dic"
EMOJI_FONT = FOLDER / "NotoColorEmoji.ttf"
ICON_FONT = FOLDER / "MaterialIcons-Regular.ttf"


def install() -> None:
    """Fill the folder with apt and npm, unless it exists."""
    if FOLDER.exists():
        return
    packages = [*FONT_PACKAGES, *WALLPAPER_PACKAGES, *OTHER_PACKAGES]
    subprocess.run(["apt-get", "install", "--yes", "--no-install-recommends", *packages], check=True)
    draft = FOLDER.with_suffix(".part")
    shutil.rmtree(draft, ignore_errors=True)
    stamps = [path for path in _installed(["tuxpaint-stamps-default"], ".png") if set(path.parts) & set(STAMP_KINDS)]
    _link(draft / "stamps", stamps)
    _link(draft / "illustrations", _installed(["opencv-doc"], ".jpg", ".png"))
    _link(draft / "fonts", _installed(FONT_PACKAGES, ".ttf", ".otf", ".ttc"))
    for path in _installed(OTHER_PACKAGES, ".dic", ".ttf"):
        (draft / path.name).symlink_to(path)
    _fetch_web_fonts(draft / "fonts")
    _reduce_photos(draft / "photos")
    draft.rename(FOLDER)


def _installed(packages: list[str], *suffixes: str) -> list[Path]:
    listing = subprocess.run(["dpkg", "--listfiles", *packages], capture_output=True, text=True, check=True).stdout
    return sorted(p for p in map(Path, listing.splitlines()) if p.suffix in suffixes and not p.is_symlink())


def _link(folder: Path, files: list[Path]) -> None:
    folder.mkdir(parents=True)
    for number, path in enumerate(files):
        (folder / f"{number:04}-{path.name}").symlink_to(path)


def _fetch_web_fonts(folder: Path) -> None:
    with TemporaryDirectory() as archives:
        for subset, families in WEB_FONTS.items():
            packages = [f"@fontsource/{family}" for family in families.split()]
            packed = subprocess.check_output(["npm", "pack", "--silent", *packages], cwd=archives, text=True)
            for archive in packed.split():
                with tarfile.open(Path(archives, archive)) as tar:
                    for member in tar:
                        if Path(member.name).match(f"*-{subset}-normal.woff"):
                            tar.extract(member.replace(name=Path(member.name).name), folder, filter="data")


def _reduce_photos(folder: Path) -> None:
    folder.mkdir()
    samples = [Path("/usr/share/doc/opencv-doc/examples/data", name) for name in SAMPLE_PHOTOS]
    wallpapers = [path for path in _installed(WALLPAPER_PACKAGES, ".jpg") if path.stem != "screenshot"]
    for number, path in enumerate(wallpapers + samples):
        with PIL.Image.open(path) as photo:
            photo.thumbnail((PHOTO_WIDTH, photo.height))
            photo.convert("RGB").save(folder / f"{number:04}.jpg", quality=92)


def files(kind: Literal["fonts", "photos", "stamps", "illustrations"]) -> list[Path]:
    """Stamps are cut-out photographs. Illustrations are the pictures in OpenCV's manual, many of them with text."""
    return sorted((FOLDER / kind).iterdir())
