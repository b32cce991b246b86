"""Random drawn scenes with exact references. Photos alone do not teach what plain shapes need."""

import numpy as np
from scipy import ndimage


def drawn_scene(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """An image (H, W, 1 or 3) and its numbered objects.

    The objects either differ in colour and lie anyhow, or look alike and meet only at necks.
    """
    alike, bands = rng.random() < 0.6, rng.choice([1, 3, 3])
    objects = np.zeros(rng.integers(120, 300, 2), np.int32)
    while objects.max() < 2:
        objects = _arrange(objects.shape, rng.choice([2, 2, 2, 2, 3, 3, 4, 7]), alike, rng)
    levels = np.linspace(*rng.uniform([0, 0.65], [0.35, 1]), objects.max() + 1)
    colours = np.column_stack([rng.permutation(levels) for _ in range(bands)])
    image = colours[np.minimum(objects, 1) if alike else objects]
    # A camera's grain, a fine texture and broad shading, each the same on all objects.
    strengths = {0: 0.06, 1.5: 0.3 / len(levels), rng.uniform(3, 30): 0.2 if alike else 0.03}
    for scale, most in strengths.items():
        if rng.random() < (0.8 if alike and scale > 2 else 0.35):
            image += (
                most
                * rng.random()
                * _noise((*objects.shape, bands if not scale else 1), scale, rng)
            )
    if alike and rng.random() < 0.8:  # a glint or a spot is no object where a neck shows two
        centre = rng.choice(np.argwhere(objects))[:, None, None]
        image[np.hypot(*(np.indices(objects.shape) - centre)) < rng.uniform(2, 7)] = rng.integers(2)
    image = ndimage.gaussian_filter(image, rng.choice([0, 0, 0.7]), axes=(0, 1))
    return image.clip(0, 1).astype(np.float32), objects


def _arrange(
    shape: tuple[int, ...], count: int, alike: bool, rng: np.random.Generator
) -> np.ndarray:
    """Lay up to `count` shapes on each other, so that most touch and none is nearly hidden."""
    objects = np.full(shape, not alike and rng.random() < 0.15, np.int32)
    for _ in range(20 * count):
        new, number = _shape(shape, count, alike, rng), objects.max() + 1
        covered = np.bincount(objects[new], minlength=number)[1:]
        visible = np.bincount(objects.ravel())[1:]
        allowed = 0.15 * np.minimum(visible, new.sum()) if alike else 0.7 * visible
        touches = covered.any() or number == 1 or rng.random() < 0.1
        if new.sum() > 60 and touches and (covered <= allowed).all():
            objects[new] = number
        if objects.max() == count:
            break
    return objects


def _shape(shape: tuple[int, ...], count: int, alike: bool, rng: np.random.Generator) -> np.ndarray:
    """An ellipse, a rectangle or a ragged blob, of any size and often turned."""
    y, x = np.indices(shape) - (rng.uniform(0.1, 0.9, 2) * shape)[:, None, None]
    angle = rng.choice([0, rng.uniform(0, np.pi)])
    largest = rng.choice([0.08, 0.45], p=[0.3, 0.7])  # a colour of its own shows a tiny object too
    share = rng.uniform(0.15, 0.55) / count**0.5 if alike else rng.uniform(0.025, largest)
    size = min(shape) * share
    stretch = rng.choice([1, rng.uniform(1, 1.4 if alike else 3)]) ** rng.choice([-1, 1])
    along = (x * np.cos(angle) + y * np.sin(angle)) / (size * stretch)
    across = (y * np.cos(angle) - x * np.sin(angle)) / (size / stretch)
    kind = rng.choice(["ellipse", "rectangle", "blob"], p=[0.85, 0.15, 0] if alike else None)
    if kind == "rectangle":
        return np.maximum(np.abs(along), np.abs(across)) < 1
    ragged = 0.3 * _noise(shape, size / 6, rng) if kind == "blob" else 0
    return np.hypot(along, across) + ragged < 1


def _noise(shape: tuple[int, ...], scale: float, rng: np.random.Generator) -> np.ndarray:
    field = ndimage.gaussian_filter(rng.normal(size=shape), scale, axes=(0, 1))
    return (field - field.mean()) / field.std()
