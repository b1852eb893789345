"""The openly licensed fonts, photographs and dictionary that training draws on, and how to get them."""

import subprocess
import tarfile
from pathlib import Path

import platformdirs

FONT_PACKAGES = """
fonts-alee fonts-baekmuk fonts-lexi-gulim fonts-lexi-saebom fonts-nanum fonts-nanum-extra fonts-nanum-eco
fonts-naver-d2coding fonts-unfonts-core fonts-unfonts-extra fonts-woowa-bm fonts-noto-cjk fonts-noto-cjk-extra
fonts-noto-core fonts-wqy-zenhei fonts-wqy-microhei fonts-arphic-ukai fonts-arphic-uming fonts-liberation
fonts-dejavu-core fonts-thai-tlwg fonts-kacst fonts-comic-neue
""".split()  # noqa: SIM905
WALLPAPER_PACKAGES = """
mate-backgrounds plasma-workspace-wallpapers ukui-wallpapers lomiri-wallpapers-16.04 lomiri-wallpapers-20.04
""".split()  # noqa: SIM905
# Google Fonts that Debian lacks, all under the SIL Open Font License, as Fontsource publishes them on npm.
WEB_FONTS = """
bagel-fat-one@5.3.0 black-han-sans@5.3.0 cute-font@5.2.8 dongle@5.2.7 gaegu@5.3.0 gamja-flower@5.3.0 gasoek-one@5.3.0
gothic-a1@5.3.0 gowun-batang@5.3.0 gowun-dodum@5.3.0 gugi@5.3.0 hahmlet@5.3.0 hi-melody@5.3.0 ibm-plex-sans-kr@5.3.0
orbit@5.3.0 poor-story@5.3.0 single-day@5.3.1 song-myung@5.2.8 stylish@5.3.1 sunflower@5.3.1 ma-shan-zheng@5.3.1
zcool-kuaile@5.3.0 zcool-qingke-huangyou@5.3.0 zcool-xiaowei@5.3.0
""".split()  # noqa: SIM905
# Wallpapers show no people, rooms or streets. These OpenCV samples do, and hold no text.
SAMPLE_PHOTOS = """
aero1.jpg aero3.jpg aloeL.jpg baboon.jpg basketball1.png blox.jpg building.jpg butterfly.jpg chicky_512.png fruits.jpg
home.jpg leuvenA.jpg leuvenB.jpg rubberwhale1.png smarties.png squirrel_cls.jpg starry_night.jpg stuff.jpg
""".split()  # noqa: SIM905
STAMP_KINDS = ("animals", "clothes", "food", "hobbies", "household", "people", "plants", "seasonal", "vehicles")
KOREAN_DICTIONARY = Path("/usr/share/hunspell/ko.dic")
CACHE = platformdirs.user_cache_path("captionwatch") / "training"


def install() -> None:
    """Fetch whatever is missing, with apt and npm."""
    packages = [*FONT_PACKAGES, *WALLPAPER_PACKAGES, "hunspell-ko", "libfribidi0", "opencv-doc"]
    packages.append("tuxpaint-stamps-default")
    if subprocess.run(["dpkg", "--status", *packages], capture_output=True).returncode:
        subprocess.run(["apt-get", "install", "--yes", "--no-install-recommends", *packages], check=True)
    CACHE.mkdir(parents=True, exist_ok=True)
    for font in WEB_FONTS:
        archive = CACHE / f"fontsource-{font.replace('@', '-')}.tgz"
        if not archive.exists():
            subprocess.run(["npm", "pack", "--silent", f"@fontsource/{font}"], cwd=CACHE, check=True)
        with tarfile.open(archive) as tar:
            whole = ("*-korean-[4579]00-normal.woff", "*-chinese-simplified-400-normal.woff")
            tar.extractall(CACHE, [m for m in tar if any(map(Path(m.name).match, whole))], filter="data")


def _files(packages: list[str], *suffixes: str) -> list[Path]:
    listing = subprocess.run(["dpkg", "--listfiles", *packages], capture_output=True, text=True, check=True).stdout
    return sorted(p for p in map(Path, listing.splitlines()) if p.suffix in suffixes and not p.is_symlink())


def font_files() -> list[Path]:
    return _files(FONT_PACKAGES, ".ttf", ".otf", ".ttc") + sorted(CACHE.glob("package/files/*.woff"))


def photo_files() -> list[Path]:
    samples = Path("/usr/share/doc/opencv-doc/examples/data")
    wallpapers = [p for p in _files(WALLPAPER_PACKAGES, ".jpg") if p.stem != "screenshot"]
    return wallpapers + [samples / name for name in SAMPLE_PHOTOS]


def illustration_files() -> list[Path]:
    """The pictures in OpenCV's manual: all sorts of scenes and patterns, many of them with text."""
    return _files(["opencv-doc"], ".jpg", ".png")


def stamp_files() -> list[Path]:
    """Cut-out photographs of people, animals and things."""
    return [p for p in _files(["tuxpaint-stamps-default"], ".png") if set(p.parts) & set(STAMP_KINDS)]
