"""Gradient descent for object painting: the sources and the measure are fitted together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from benchmarks.training import Adam, through_softmax
from fuzzyseg.integrals import two_additive_basis, two_additive_gradient
from fuzzyseg.learned.painting.fusion import Fusion
from fuzzyseg.learned.perceptron import Perceptron

_CASES_A_STEP, _UNITS = 6, 24
_LEARNING_RATE, _DECAY = 0.01, 0.05
_LOG_LOSS = 0.3  # beside 1 - IoU, which alone would make every membership 0 or 1
_SOURCE_LOSS = 0.1  # each source is also scored alone, so that its map makes sense by itself


@dataclass(frozen=True)
class Case:
    """A sample of n superpixels of one photo, under one set of strokes with K labels."""

    cues: dict[str, np.ndarray]  # for each source, float32 (K, n, cues)
    pixels: np.ndarray  # (K, n) how many pixels of each label a superpixel stands for
    seeds: np.ndarray  # (K, n)


class Trainee:
    """A perceptron in training, on standardised cues."""

    def __init__(self, names: Sequence[str], rows: np.ndarray) -> None:
        random, self.names = np.random.default_rng(0), np.array(names)
        self.mean, self.scale = rows.mean(axis=0), rows.std(axis=0) + np.float32(1e-3)
        self.hidden = np.float32(
            random.uniform(-1, 1, (len(names) + 1, _UNITS)) / len(names) ** 0.5
        )
        self.output = np.float32(random.uniform(-1, 1, _UNITS + 1) / _UNITS**0.5)

    def forward(self, cues: np.ndarray) -> np.ndarray:
        self.inputs = (cues.reshape(-1, len(self.names)) - self.mean) / self.scale
        self.units = np.maximum(self.inputs @ self.hidden[:-1] + self.hidden[-1], 0)
        return (self.units @ self.output[:-1] + self.output[-1]).reshape(cues.shape[:-1])

    def backward(self, slope: np.ndarray) -> list[np.ndarray]:
        """The gradients of `hidden` and `output`, given that of the last `forward` result."""
        slope = slope.ravel().astype(np.float32)
        active = (self.units > 0) * slope[:, None]
        hidden = np.vstack([self.inputs.T @ active, active.sum(axis=0)]) * self.output[:-1]
        return [hidden, np.append(slope @ self.units, slope.sum())]

    def fitted(self) -> Perceptron:
        weights = self.hidden[:-1] / self.scale[:, None]
        hidden = np.vstack([weights, self.hidden[-1] - self.mean @ weights])
        return Perceptron(self.names, hidden, self.output)


def fit_fusion(
    outline: Perceptron,
    names: dict[str, Sequence[str]],
    cases: Sequence[Case],
    steps: int,
    additive: bool = False,
) -> Fusion:
    """Fit the sources in `names` and a 2-additive measure on them, or a weighted mean."""
    random = np.random.default_rng(0)
    trainees = {
        source: Trainee(cues, np.vstack([np.vstack(c.cues[source][:, ::20]) for c in cases]))
        for source, cues in names.items()
    }
    size = len(names)
    logits = np.where(np.eye(size, dtype=bool) | (not additive), 0.0, -1e3)
    sharpness = np.array([2.0])

    def case_gradients(case: Case) -> list[np.ndarray]:
        scores = [trainee.forward(case.cues[source]) for source, trainee in trainees.items()]
        memberships, weights = softmax(np.stack(scores, axis=-1), axis=0), softmax(logits)
        basis = two_additive_basis(memberships)
        integral = basis @ np.float32(weights.ravel()) + 1e-5
        slope = _loss_slope(softmax(sharpness * np.log(integral), axis=0), case)
        by_integral = slope * sharpness / integral
        by_weights = np.tensordot(by_integral, basis, 2).reshape(size, size)
        by_memberships = by_integral[..., None] * two_additive_gradient(memberships, weights)
        by_scores = through_softmax(memberships, by_memberships, axis=0)
        found = []
        for index, trainee in enumerate(trainees.values()):
            alone = _SOURCE_LOSS * _loss_slope(memberships[..., index], case)
            found += trainee.backward(by_scores[..., index] + alone)
        by_logits = through_softmax(weights, by_weights, axis=None)
        return [*found, by_logits, np.array([np.vdot(slope, np.log(integral))])]

    layers = [layer for each in trainees.values() for layer in (each.hidden, each.output)]
    optimisers = [Adam(layer, _LEARNING_RATE, steps, _DECAY) for layer in layers]
    optimisers += [Adam(array, 3 * _LEARNING_RATE, steps) for array in (logits, sharpness)]
    for batch in random.integers(len(cases), size=(steps, _CASES_A_STEP)):
        gradients = [case_gradients(cases[index]) for index in batch]
        for optimiser, *parts in zip(optimisers, *gradients, strict=True):
            optimiser.step(np.sum(parts, axis=0))
    sources = {source: trainee.fitted() for source, trainee in trainees.items()}
    return Fusion(outline, sources, softmax(logits), float(sharpness[0]))


def _loss_slope(shares: np.ndarray, case: Case) -> np.ndarray:
    """The loss's gradient for the scores whose softmax is `shares` (K, n).

    The loss is 1 minus the objects' mean soft IoU, plus a log loss in which a pixel counts as much
    as it does in that mean.
    """
    free, areas, pixels = ~case.seeds.any(axis=0), case.pixels.sum(axis=0), case.pixels
    held = np.where(free, shares, case.seeds)
    common = (held * pixels).sum(axis=1, keepdims=True)
    union = (held * areas + pixels).sum(axis=1, keepdims=True) - common + 1
    by_shares = free * ((areas - pixels) * common / union - pixels) / union / (len(shares) - 1)
    by_shares[0] = 0  # the background
    importance = ((held * areas + pixels) / union)[1:].mean(axis=0)
    log_loss = importance * (shares - pixels / np.maximum(areas, 1e-6))
    return through_softmax(shares, by_shares, axis=0) + _LOG_LOSS * log_loss
