"""Each recipe's two fitted models. The card beside a file says what it was fitted on."""

from collections.abc import Callable
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fuzzyseg.learned.perceptron import Cues, Perceptron

FILES = {recipe: Path(__file__).with_name(f"{recipe}.npz") for recipe in ("refined", "deep")}


class Models(NamedTuple):
    border: Callable[[Cues], np.ndarray]  # the probability that a border parts two objects
    object: Callable[[Cues], np.ndarray]  # near a region's squared IoU with its best match


@cache
def load_models(path: Path) -> Models:
    with np.load(path) as arrays:
        parts = [field.name for field in fields(Perceptron)]
        return Models(*(Perceptron(*(arrays[f"{m}_{p}"] for p in parts)) for m in Models._fields))
