"""Trains the Hangul head on the frozen backbone of the default recogniser."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, count
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
import onnx
import torch
import wordfreq
from torch import Tensor, nn
from torch.nn import functional

from captions import models
from captions.recognition.scripts import (
    ALPHABET,
    COMMON_SYLLABLES,
    FLIPS,
    JAMO_COUNTS,
    OTHER,
    SINGLES,
    SYLLABLES,
    LineClass,
    is_hangul,
    is_syllable,
)
from captions.training.data import texts
from captions.training.data.backgrounds import background, compressed
from captions.training.data.lines import MAX_STACKED, crop, sprite
from captions.training.fitting import fit, prepare
from captions.video.pictures.picture import Image

LINES, STEPS, BATCH = 120_000, 24_000, 32
SCALING_LINES = 400  # From which the mean and spread of each feature are taken.
CHANNELS = 320  # Channels of the head.
MAX_LINE_WIDTH = 64 * 8  # Pixels of a training line.
LEVELS = 16  # Features are kept as bytes, in this many steps to a standard deviation.
LEARNING_RATE = 2e-3
DROPOUT, CHANNEL_DROPOUT = 0.1, 0.12  # Inside the head, and of its input, which every pass repeats.
NO_TEXT_SHARE, FLIPPED_SHARE = 0.03, 0.08
LANGUAGES = {"ko": 77, "zh": 9, "ja": 1, "en": 6, "foreign": 7}  # Weights.
FLIPPED_LANGUAGES = {"ko": 3, "zh": 3, "en": 3}
STACKED_SHARES = {"zh": 0.15, "en": 0.15, "ko": 0.05, "ja": 0.05, "foreign": 0}
UNLISTED_SYLLABLE, COMMON_SYLLABLE = 2e-7, 5e-6  # Frequencies that are added to those of the word list.
MIN_HALF_PRECISION = 4096  # Values in a weight from which it is stored in half precision.
INDEXES = {character: index for index, character in enumerate(ALPHABET)}


class TrainingLine(NamedTuple):
    features: Tensor
    line_class: LineClass
    text: str | None  # None where the head cannot be asked to spell the line.


class Head(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, features: Tensor) -> None:
        super().__init__()
        self.register_buffer("mean", features.mean(0))
        self.register_buffer("spread", features.std(0) + 1e-3)
        self.narrow = nn.Linear(features.shape[1], CHANNELS)
        self.blocks = nn.ModuleList(nn.Linear(3 * CHANNELS, CHANNELS) for _ in range(4))
        self.norms = nn.ModuleList(nn.LayerNorm(CHANNELS) for _ in range(5))
        # The last of the single characters' scores stands for "some syllable"; its jamo are scored apart.
        self.spell = nn.Linear(CHANNELS, len(SINGLES) + 1 + sum(JAMO_COUNTS))
        self.judge = nn.Linear(CHANNELS, len(LineClass) + 1)

    def levels(self, features: Tensor) -> Tensor:
        return ((features - self.mean) / self.spread * LEVELS).clamp(-127, 127)

    def scores_of(self, levels: Tensor) -> tuple[Tensor, ...]:
        """Log-probabilities of each step's single character, initial, medial and final, and of the line's class."""
        state = self.narrow(levels / LEVELS)
        for block, norm in zip(self.blocks, self.norms, strict=False):
            active = functional.dropout(functional.gelu(norm(state)), DROPOUT, self.training)
            padded = functional.pad(active, (0, 0, 1, 1))
            state = state + block(torch.cat((padded[:, :-2], padded[:, 1:-1], padded[:, 2:]), 2))
        state = functional.gelu(self.norms[-1](state))
        votes = self.judge(state).float()
        line_class = (votes[..., 1:] * votes[..., :1].softmax(1)).sum(1)
        parts = self.spell(state).float().split([len(SINGLES) + 1, *JAMO_COUNTS], 2)
        return tuple(scores.log_softmax(-1) for scores in (*parts, line_class))

    def forward(self, *taps: Tensor) -> tuple[Tensor, ...]:
        return *self.scores_of(self.levels(step_features(*taps))), _prior()


def step_features(*taps: Tensor) -> Tensor:
    """The backbone's maps as one vector for each 8 pixels of the line."""
    return torch.cat([functional.avg_pool2d(tap, (1, 2)).flatten(1, 2) for tap in taps], 1).transpose(1, 2)


def _prior() -> Tensor:
    """How much likelier each syllable is in real text than its three jamo suggest, as a log-ratio."""
    share = UNLISTED_SYLLABLE + COMMON_SYLLABLE * np.isin(list(SYLLABLES), list(COMMON_SYLLABLES))
    for word, frequency in wordfreq.get_frequency_dict("ko").items():
        for index in (INDEXES[c] - len(SINGLES) for c in word if is_syllable(c)):
            share[index] += frequency / 2
    share = (share / share.sum()).reshape(JAMO_COUNTS)
    apart = np.einsum("i,m,f->imf", share.sum((1, 2)), share.sum((0, 2)), share.sum((0, 1)))
    return torch.tensor(np.log(share / apart), dtype=torch.float32)


def _draw(rng: Random) -> tuple[Image, LineClass, str | None]:
    if rng.random() < NO_TEXT_SHARE:
        picture = compressed(rng, background(rng, rng.randint(16, 120), rng.randint(14, 60)), 1.5)
        return cv2.resize(picture, (8 * rng.randint(4, 25), models.LINE_HEIGHT)), LineClass.NO_TEXT, ""
    flipped = rng.random() < FLIPPED_SHARE
    weights = FLIPPED_LANGUAGES if flipped else LANGUAGES
    [language] = rng.choices(list(weights), list(weights.values()))
    text, font = texts.line(rng, language)
    stacked = rng.random() < STACKED_SHARES[language]
    text = text[:MAX_STACKED].strip() if stacked else text
    picture = crop(rng, sprite(rng, text, font, stacked), models.LINE_HEIGHT)
    if flipped:
        line_class = rng.choice(list(FLIPS))
        return cv2.flip(picture, FLIPS[line_class]), line_class, None
    if language == "foreign":
        return picture, LineClass.UNKNOWN_SCRIPT, None
    spelled = "".join(c if c in INDEXES else OTHER for c in text.replace("…", "..."))
    return picture, LineClass.KOREAN if any(map(is_hangul, text)) else LineClass.PLAIN, spelled


def _taps(picture: Image) -> list[Tensor]:
    return [torch.from_numpy(tap) for tap in models.run_recogniser(models.line_features(picture))[1].values()]


def _loss(head: Head, batch: list[TrainingLine]) -> Tensor:
    levels = torch.stack([line.features for line in batch]).to(torch.bfloat16)
    levels *= torch.rand(len(batch), 1, levels.shape[2]) > CHANNEL_DROPOUT
    with torch.autocast("cpu", torch.bfloat16):
        single, initial, medial, final, line_class = head.scores_of(levels / (1 - CHANNEL_DROPOUT))
    loss = functional.nll_loss(line_class, torch.tensor([line.line_class for line in batch]), reduction="sum")
    spelled = {row: line.text for row, line in enumerate(batch) if line.text is not None}
    if spelled:
        # CTC needs only the characters of this batch, not the whole alphabet.
        used, targets = torch.tensor([0, *(INDEXES[c] for c in "".join(spelled.values()))]).unique(return_inverse=True)
        singles, syllables = used[used < len(SINGLES)], used[used >= len(SINGLES)] - len(SINGLES)
        i, m, f = torch.unravel_index(syllables, JAMO_COUNTS)
        composed = single[..., -1:] + initial[..., i] + medial[..., m] + final[..., f]
        scores = torch.cat((single[..., singles], composed), 2)[list(spelled)].transpose(0, 1)
        lengths = [len(scores)] * len(spelled), [len(text) for text in spelled.values()]
        # ctc_loss wants scores that sum to one; the share of the other characters is put back afterwards.
        ctc = functional.ctc_loss(scores.log_softmax(2), targets[1:], *lengths, reduction="sum", zero_infinity=True)
        loss = loss + ctc - scores.logsumexp(2).sum()
    return loss / BATCH


def _gather(rng: Random) -> tuple[Head, list[list[TrainingLine]]]:
    """An untrained head, and the backbone's features of every training line, grouped by length."""
    head = Head(torch.cat([step_features(*_taps(_draw(rng)[0]))[0] for _ in range(SCALING_LINES)]))
    by_length = defaultdict(list)
    for _ in range(LINES):
        picture, line_class, text = _draw(rng)
        if picture.shape[1] <= MAX_LINE_WIDTH:
            features = head.levels(step_features(*_taps(picture))[0]).round().to(torch.int8).contiguous()
            by_length[len(features)].append(TrainingLine(features, line_class, text))
    return head, list(by_length.values())


def train(rng: Random) -> None:
    prepare(rng)
    head, groups = _gather(rng)

    def losses() -> Iterator[Tensor]:
        for group in groups:
            rng.shuffle(group)
        batches = [group[start : start + BATCH] for group in groups for start in range(0, len(group), BATCH)]
        rng.shuffle(batches)
        return (_loss(head, batch) for batch in batches)

    fit(head, chain.from_iterable(losses() for _ in count()), STEPS, LEARNING_RATE)
    _export(head, _taps(_draw(rng)[0]))


def _export(head: Head, taps: list[Tensor]) -> None:
    torch.onnx.export(
        head,
        tuple(taps),
        models.HANGUL,
        input_names=list(models.TAP_NAMES),
        output_names=["single", "initial", "medial", "final", "kind", "prior"],
        dynamic_axes={name: {3: "width"} for name in models.TAP_NAMES},
        dynamo=False,
    )
    saved = onnx.load(models.HANGUL)
    for weight in saved.graph.initializer:
        if weight.data_type == onnx.TensorProto.FLOAT and np.prod(weight.dims) > MIN_HALF_PRECISION:
            name, halves = weight.name, onnx.numpy_helper.to_array(weight).astype(np.float16)
            weight.CopyFrom(onnx.numpy_helper.from_array(halves, f"{name}.half"))
            saved.graph.node.insert(0, onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT))
    onnx.save(saved, models.HANGUL)
