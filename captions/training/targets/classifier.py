"""Trains the classifier, which tells what kind of crop the quantised backbone has seen."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from captions import models
from captions.recognition.scripts import CropClass
from captions.training.data.crops import labelled_features
from captions.training.fitting import export, fit, prepare

CROPS, STEPS, BATCH = 30_000, 6_000, 32
CALIBRATION_CROPS = 200
LEARNING_RATE = 3e-3
DROPOUT = 0.1
FIXED_NORMS_FROM = 0.7  # Share of the steps. A batch has crops of one width, so its statistics are not typical.
CHANNELS, ROWS = 192, 6  # Of the backbone's map.
CELL_CHANNELS, STEP_CHANNELS = 64, 128


def _layer(inputs: int, outputs: int, size: tuple[int, int], **options: object) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, size, bias=False, **options), nn.BatchNorm2d(outputs), nn.ReLU())


class Classifier(nn.Module):
    """Gives the log-probability of each class. Each step along the line votes, with a weight that it chooses."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.BatchNorm2d(CHANNELS, affine=False),
            _layer(CHANNELS, CELL_CHANNELS, (1, 2), stride=(1, 2)),
            nn.Dropout2d(DROPOUT),
            _layer(CELL_CHANNELS, STEP_CHANNELS, (ROWS, 1)),
            nn.Dropout2d(DROPOUT),
        )
        self.context = nn.ModuleList(
            _layer(STEP_CHANNELS, STEP_CHANNELS, (1, 3), padding=(0, reach), dilation=(1, reach)) for reach in (1, 3)
        )
        self.out = nn.Conv2d(STEP_CHANNELS, 1 + len(CropClass), 1)

    def forward(self, features: Tensor) -> Tensor:
        state = self.body(features.float())
        for layer in self.context:
            state = state + layer(state)
        weights, votes = self.out(state).float().flatten(2).split([1, len(CropClass)], 1)
        return (votes * weights.softmax(2)).sum(2).log_softmax(1)


def train(rng: Random) -> None:
    prepare(rng)
    crops = [labelled_features(rng) for _ in range(CROPS)]
    by_width = defaultdict(list)
    for features, crop_class in crops:
        by_width[features.shape[3]].append((features, crop_class))
    groups = list(by_width.values())
    model = Classifier().to(memory_format=torch.channels_last)

    def losses() -> Iterator[Tensor]:
        for step in count():
            if step == int(FIXED_NORMS_FROM * STEPS):
                for module in model.modules():
                    module.training = not isinstance(module, nn.BatchNorm2d)
            [group] = rng.choices(groups, list(map(len, groups)))
            maps, classes = zip(*rng.choices(group, k=BATCH), strict=True)
            features = torch.from_numpy(np.concatenate(maps)).contiguous(memory_format=torch.channels_last)
            with torch.autocast("cpu", torch.bfloat16):
                scores = model(features)
            yield functional.nll_loss(scores, torch.tensor(classes))

    fit(model, losses(), STEPS, LEARNING_RATE)
    examples = [{models.FEATURES: features} for features, _ in crops[:CALIBRATION_CROPS]]
    export(model, examples, ["classes"], ["/out/", "/Mul"], models.CLASSIFIER)
