"""Times list import, rematch and the pages, on a small and a large site: python -m benchmarks.site_speed"""

import os
from argparse import ArgumentParser
from tempfile import TemporaryDirectory

import django


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--videos", type=int, default=100_000, help="in the large site, with 20 captions each")
    parser.add_argument("--database", default="", metavar="URL", help="a new PostgreSQL database (default: SQLite)")
    options = parser.parse_args()
    with TemporaryDirectory() as data:
        # The caller's own settings may name a real site.
        os.environ.update(DATABASE_URL=options.database, REDIS_URL="", CAPTIONWATCH_S3_BUCKET="")
        os.environ.update(CAPTIONWATCH_S3_ENDPOINT="", CAPTIONWATCH_URL="")
        os.environ.update(CAPTIONWATCH_DATA=data, DJANGO_SETTINGS_MODULE="moderation.settings")
        django.setup()

        from benchmarks import site_timings
        from moderation.operations import startup, supervisor

        if startup.applied_migrations():
            parser.error("that database is in use")
        redis = supervisor.start_redis()
        try:
            site_timings.run(options.videos)
        finally:
            supervisor.stop([redis])


if __name__ == "__main__":
    main()
