"""Fits Huang's support vector machine and Jung's network."""

import logging
from collections.abc import Iterable
from random import Random

import cv2
import numpy as np
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from captions.geometry import Box
from captions.papers import huang, jung
from captions.papers.classifiers import GAMMA, NETWORK_FILE, SVM_FILE, Network, Svm
from captions.papers.huang import cooccurrence
from captions.papers.huang.cooccurrence import WINDOW
from captions.papers.huang.homogeneity import homogeneity
from captions.papers.jung import components, directions
from captions.video.pictures.picture import Image

log = logging.getLogger(__name__)

SCENES = 1500
TEXT_BLOCKS, OTHER_BLOCKS = 5000, 10_000  # As in the paper.
TEXT_COVER = 0.5  # Share of a window that must lie in a line for it to be text. The paper does not say.
PLAIN_SHARE = 0.1  # Share of text windows, mostly gaps and faint text, that the test for plain windows may skip.
PENALTY = 50  # C
COMPONENTS = 30_000  # Of each class.
HIDDEN = 32
INSIDE, MARGIN = 0.7, 0.15  # A component is text if this share of it is within this many heights of a line's box.
Scene = tuple[Image, list[Box]]


def _covered(grey: Image, boxes: Iterable[Box]) -> Image:
    mask = np.zeros(grey.shape, np.float32)
    for box in boxes:
        mask[box.intersection(Box.of(grey)).slices] = 1
    return mask


def block_cover(grey: Image, boxes: list[Box]) -> Image:
    """For each of the frame's windows, the share that lies in a line."""
    rows, columns = huang.scaled(grey).shape
    return cv2.resize(_covered(grey, boxes), (columns // WINDOW, rows // WINDOW), interpolation=cv2.INTER_AREA)


def _sampled(rng: Random, text: list[Image], other: list[Image], *counts: int) -> tuple[Image, Image]:
    draw = np.random.default_rng(rng.getrandbits(32))
    ones, zeros = (draw.permutation(np.vstack(rows))[:count] for rows, count in zip((text, other), counts, strict=True))
    return np.vstack((ones, zeros)), np.arange(len(ones) + len(zeros)) < len(ones)


def fit_svm(rng: Random, frames: Iterable[Scene], mapping: huang.Mapping = homogeneity) -> Svm:
    text, other = [], []
    for grey, boxes in frames:
        blocks, cover = cooccurrence.windows(mapping(huang.scaled(grey))).astype(np.float16), block_cover(grey, boxes)
        text.append(blocks[cover >= TEXT_COVER])
        other.append(blocks[cover == 0])
    plain = np.quantile(np.vstack(text).mean((1, 2), dtype=np.float32), 1 - PLAIN_SHARE)
    text, other = ([b[b.mean((1, 2), dtype=np.float32) < plain] for b in kind] for kind in (text, other))
    blocks, is_text = _sampled(rng, text, other, TEXT_BLOCKS, OTHER_BLOCKS)
    features = cooccurrence.features(cooccurrence.quantised(blocks))
    low, span = features.min(0), np.ptp(features, axis=0).clip(1e-6)
    svc = SVC(C=PENALTY, gamma=GAMMA, cache_size=1000).fit((features - low) / span, is_text)
    log.info("%d blocks gave %d support vectors", len(features), len(svc.support_))
    arrays = (plain, low, span, svc.support_vectors_, svc.dual_coef_[0], svc.intercept_)
    return Svm(*(array.astype(np.float32) for array in arrays))


def fit_network(rng: Random, frames: Iterable[Scene]) -> Network:
    text, other = [], []
    for frame, boxes in frames:
        grey = jung.scaled(frame)
        parts = components.candidates(directions.edges(grey))
        lines = _covered(frame, (box.grown(MARGIN * box.height, MARGIN * box.height) for box in boxes))
        inside = cv2.resize(lines, grey.shape[::-1], interpolation=cv2.INTER_NEAREST)[parts.y, parts.x]
        share = np.bincount(parts.label, inside, parts.total) / np.bincount(parts.label, minlength=parts.total)
        features = components.features(parts, grey)
        text.append(features[share > INSIDE])
        other.append(features[share == 0])
    count = min(COMPONENTS, sum(map(len, text)), sum(map(len, other)))
    features, is_text = _sampled(rng, text, other, count, count)
    mean, deviation = features.mean(0), features.std(0).clip(1e-6)
    mlp = MLPClassifier((HIDDEN,), early_stopping=True, max_iter=500, random_state=rng.getrandbits(32))
    mlp.fit((features - mean) / deviation, is_text)
    log.info("%d components; %.1f%% of those held out are right", len(features), 100 * mlp.best_validation_score_)
    arrays = (mean, deviation, mlp.coefs_[0], mlp.intercepts_[0], mlp.coefs_[1][:, 0], mlp.intercepts_[1])
    return Network(*(array.astype(np.float32) for array in arrays))


def train(rng: Random) -> None:
    from captions.training.data.scenes import scenes  # Only this needs fonttools.

    frames = list(scenes(rng, SCENES))
    np.savez_compressed(SVM_FILE, **fit_svm(rng, frames)._asdict())
    np.savez_compressed(NETWORK_FILE, **fit_network(rng, frames)._asdict())
