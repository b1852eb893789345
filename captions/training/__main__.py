"""Rebuild a shipped model. Needs Debian, npm and the `train` extra."""

import argparse
import logging
from random import Random

import cv2
import torch

from captions.training import hangul, scout, sources

TRAINERS = {"hangul": hangul.train, "scout": scout.train}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m captions.training", description=__doc__)
    parser.add_argument("model", choices=TRAINERS)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    sources.install()
    # One thread keeps the order of sums, and so the result, the same on every run.
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(arguments.seed)
    TRAINERS[arguments.model](Random(arguments.seed))
