"""The two trained classifiers as plain arrays. scikit-learn fits them; its own objects could only be pickled."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from captions.video.pictures.picture import Image

SVM_FILE = Path(__file__).parents[1] / "models" / "huang.npz"
NETWORK_FILE = SVM_FILE.with_name("jung.npz")
GAMMA = 1


class Svm(NamedTuple):
    """Features are brought to the range 0 to 1 by `low` and `span`, as γ = 1 presumes.

    A window whose mean is above `plain` is too homogeneous to be text, and is not classified.
    """

    plain: Image
    low: Image
    span: Image
    vectors: Image
    weights: Image
    bias: Image

    def scores(self, features: Image) -> Image:
        """Σ wi K(xi, x) + b with K(xi, x) = exp(−γ‖xi − x‖²). Positive means text."""
        x = (features - self.low) / self.span
        exponents = (2 * GAMMA * x) @ self.vectors.T
        exponents -= GAMMA * (x * x).sum(1, keepdims=True)
        exponents -= GAMMA * (self.vectors * self.vectors).sum(1)
        scores: Image = np.exp(exponents, out=exponents) @ self.weights + self.bias
        return scores


class Network(NamedTuple):
    """One hidden layer of rectified units, on features less `mean` over `deviation`."""

    mean: Image
    deviation: Image
    hidden: Image
    hidden_bias: Image
    output: Image
    output_bias: Image

    def scores(self, features: Image) -> Image:
        """The log-odds of a caption."""
        units = np.maximum((features - self.mean) / self.deviation @ self.hidden + self.hidden_bias, 0)
        scores: Image = units @ self.output + self.output_bias
        return scores


@cache
def svm() -> Svm:
    with np.load(SVM_FILE, allow_pickle=False) as arrays:
        return Svm(**arrays)


@cache
def network() -> Network:
    with np.load(NETWORK_FILE, allow_pickle=False) as arrays:
        return Network(**arrays)
