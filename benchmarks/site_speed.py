"""Times list import, rematch and the pages, on a small and a large site: python -m benchmarks.site_speed"""

import os
from argparse import ArgumentParser
from tempfile import TemporaryDirectory

import django


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--videos", type=int, default=100_000, help="in the large site, with 20 captions each")
    videos = parser.parse_args().videos
    with TemporaryDirectory() as data:
        os.environ.update(CAPTIONWATCH_DATA=data, DJANGO_SETTINGS_MODULE="moderation.settings")
        django.setup()

        from benchmarks import site_timings
        from moderation import supervisor

        redis = supervisor.start_redis()
        try:
            site_timings.run(videos)
        finally:
            supervisor.stop([redis])


if __name__ == "__main__":
    main()
