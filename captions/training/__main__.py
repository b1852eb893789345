"""Rebuild a shipped model. Needs Debian, npm and the `train` extra."""

import argparse
import logging
from importlib import import_module
from random import Random

import cv2
from threadpoolctl import threadpool_limits

from captions.training import sources

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m captions.training", description=__doc__)
    parser.add_argument("model", choices=("hangul", "scout", "papers"))
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    sources.install()
    trainer = import_module(f"captions.training.{arguments.model}")
    # One thread keeps the order of sums, and so the result, the same on every run.
    cv2.setNumThreads(1)
    threadpool_limits(1)
    if arguments.model != "papers":
        import torch

        torch.set_num_threads(1)
        torch.set_flush_denormal(True)
        torch.manual_seed(arguments.seed)
    trainer.train(Random(arguments.seed))
