"""Rebuild a shipped model. Needs Debian, npm and the `train` extra."""

import argparse
import logging
from pkgutil import resolve_name
from random import Random

import cv2
from threadpoolctl import threadpool_limits

from captions.training.data import sources

# Each is imported only when it is chosen, since not all need PyTorch.
BUILDERS = {
    "detector": "paddle:build_detector",
    "recogniser": "paddle:build_recogniser",
    "classifier": "classifier:train",
    "hangul": "hangul:train",
    "syllables": "syllables:build",
    "scout": "scout:train",
    "papers": "papers:train",
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m captions.training", description=__doc__)
    parser.add_argument("model", choices=BUILDERS)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    sources.install()
    build = resolve_name(f"captions.training.targets.{BUILDERS[arguments.model]}")
    # One thread keeps the order of sums, and so the result, the same on every run.
    cv2.setNumThreads(1)
    threadpool_limits(1)
    build(Random(arguments.seed))
