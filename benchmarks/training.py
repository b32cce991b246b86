"""Gradient descent for the fitted models."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from fuzzyseg.learned.perceptron import Cues, Perceptron, standardise

# The cues of some borders or regions, and for each what the model should give, from 0 to 1.
Rows = tuple[Cues, np.ndarray]
# Standardised cues (B, C), and a function from their log-odds to the loss's slope along those.
Batch = tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]
_UNITS, _BATCH, _LEARNING_RATE = 64, 256, 0.01


class Adam:
    """Moves `weights` in place. The learning rate falls evenly to 0 over `steps`."""

    def __init__(self, weights: np.ndarray, rate: float, steps: int, decay: float = 0) -> None:
        self.weights, self.decay = weights, decay
        self.rates = ((step, rate * (1 - step / steps)) for step in range(1, steps + 1))
        self.momentum, self.power = np.zeros_like(weights), np.zeros_like(weights)

    def step(self, gradient: np.ndarray) -> None:
        step, rate = next(self.rates)
        self.momentum += 0.1 * (gradient - self.momentum)
        self.power += max(0.001, 1 / step) * (gradient**2 - self.power)
        self.weights -= rate * self.momentum / (np.sqrt(self.power) + 1e-8)
        self.weights[:-1] *= 1 - rate * self.decay  # the last row holds the biases


def through_softmax(shares: np.ndarray, slope: np.ndarray, axis: int | None) -> np.ndarray:
    """A loss's slope along the scores whose softmax is `shares`, given its `slope` along those."""
    return shares * (slope - (shares * slope).sum(axis=axis, keepdims=True))


def fit_perceptron(rows: Sequence[Rows], noise: float, decay: float, steps: int) -> Perceptron:
    """Minimise the logistic loss. `noise` on the cues and weight `decay` prevent overfitting."""
    rng, names = np.random.default_rng(0), list(rows[0][0])
    table = np.hstack([np.float32([cues[name] for name in names]) for cues, _ in rows]).T
    targets = np.concatenate([target for _, target in rows], dtype=np.float32)
    size = np.abs(table).mean(axis=0, dtype=float) / 2 + 1e-9
    squeezed = np.arcsinh(table / size)
    scaling = np.float32([size, squeezed.mean(axis=0), squeezed.std(axis=0) + 1e-6])
    table = standardise(table, scaling).copy("C")
    hidden = np.float32(rng.normal(0, len(names) ** -0.5, (len(names) + 1, _UNITS)))
    output = np.float32([*rng.normal(0, 0.05, _UNITS), np.log(targets.mean() + 1e-6)])
    batches = (
        (table[batch], lambda odds, batch=batch: expit(odds) - targets[batch])
        for batch in rng.integers(len(table), size=(steps, _BATCH))
    )
    start = Perceptron(np.array(names), hidden, output, scaling)
    return descend(start, batches, rng, noise=noise, decay=decay, steps=steps, rate=_LEARNING_RATE)


def descend(
    start: Perceptron,
    batches: Iterable[Batch],
    rng: np.random.Generator,
    *,
    noise: float,
    decay: float,
    steps: int,
    rate: float,
) -> Perceptron:
    """`start` after a step of Adam for each of `steps` batches."""
    hidden, output = start.hidden.copy(), start.output.copy()
    layers = [Adam(weights, rate, steps, decay) for weights in (hidden, output)]
    for cues, slopes in batches:
        noisy = cues + noise * rng.standard_normal(cues.shape, np.float32)
        inputs = np.column_stack([noisy, np.ones(len(cues), np.float32)])
        units = np.maximum(inputs @ hidden, 0)
        errors = np.float32(slopes(units @ output[:-1] + output[-1]))
        layers[0].step(inputs.T @ ((units > 0) * np.outer(errors, output[:-1])))
        layers[1].step(np.append(errors @ units, errors.sum()))
    return replace(start, hidden=hidden, output=output)
