"""Many scenes to fit on, made from each of a few labelled photos."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from benchmarks.fisfs_data import load
from fuzzyseg.arrays import as_image
from fuzzyseg.regions import enlarge
from fuzzyseg.render import display_rgb

FOLDS = 4  # photo i is in fold i % FOLDS
RECOLOURED, CROPS, COLLAGES = 7, 4, 4  # of each photo
Scene = tuple[np.ndarray, np.ndarray]  # an image and its numbered objects, which may have gaps


def photo_scenes(photos: Sequence[Path], index: int) -> Iterator[Scene]:
    """Photo `index`, then changed copies, of which every other one is mirrored.

    A collage takes objects only from the photo's own fold, so that the folds stay apart.
    """
    rng, original = np.random.default_rng(index), load(photos[index])
    fold = photos[index % FOLDS :: FOLDS]
    changed = [
        *(_recoloured(original, number, rng) for number in range(RECOLOURED)),
        *(_cropped(original, rng) for _ in range(CROPS)),
        *(_collage(original, fold, rng) for _ in range(COLLAGES)),
    ]
    for number, (image, objects) in enumerate([original, *changed]):
        across = slice(None, None, -1 if number % 2 else 1)
        if len(np.unique(objects[objects > 0])) > 1:
            yield as_image(image[:, across]), objects[:, across]


def describe_scenes() -> str:
    """For the cards of the fitted files."""
    return (
        f"each photo, {RECOLOURED} rescaled and recoloured copies of it, {CROPS} crops, and "
        f"{COLLAGES} collages with further objects pasted in"
    )


def _resized(scene: Scene, shape: np.ndarray) -> Scene:
    height, width = np.maximum(shape, 2).astype(int)
    image = Image.fromarray(display_rgb(scene[0])).resize((width, height))
    return np.asarray(image) / np.float32(255), enlarge(scene[1], (height, width))


def _recoloured(scene: Scene, number: int, rng: np.random.Generator) -> Scene:
    """A smaller copy, lighter or darker. Some have swapped bands, or none, or lack an object."""
    shape = rng.uniform(0.55, 1) * rng.uniform(0.9, 1.1, 2) * scene[1].shape
    image, objects = _resized(scene, shape)
    image **= np.float32(rng.uniform(0.7, 1.4))
    if number % 3 == 1:
        image = image[..., rng.permutation(3)]
    if number == 6:
        image = image.mean(axis=2, keepdims=True)
    if number % 2 and objects.max() > 2:
        objects = objects * (objects != rng.integers(1, objects.max() + 1))
    return image, objects


def _cropped(scene: Scene, rng: np.random.Generator) -> Scene:
    """A part around one of the objects. It shows the network small objects at a larger size."""
    image, objects = scene
    shape = np.array(objects.shape)
    size = np.minimum(rng.uniform(0.35, 1) * rng.uniform(0.85, 1.15, 2), 1) * shape
    inside = rng.choice(np.argwhere(objects == rng.choice(np.unique(objects[objects > 0]))))
    window = _window(inside - size * rng.uniform(0.2, 0.8, 2), size.astype(int), shape)
    return image[window], objects[window]


def _collage(scene: Scene, donors: Sequence[Path], rng: np.random.Generator) -> Scene:
    """Up to three more objects that touch the foreground. Half are the photo's own, so alike."""
    shape = np.array(scene[1].shape)
    image, objects = _resized(scene, shape)
    for _ in range(rng.integers(1, 4)):
        donor, numbered = scene if rng.random() < 0.5 else load(donors[rng.integers(len(donors))])
        roots = np.sqrt(np.bincount(numbered.ravel())[1:])
        number = rng.choice(len(roots), p=roots / roots.sum())
        box = ndimage.find_objects(numbered)[number]
        mask = numbered[box] == number + 1
        scale = min(rng.uniform(0.6, 1.2), *((0.8, 0.6) * shape / mask.shape))
        cut_out, mask = _resized((donor[box], mask), scale * np.array(mask.shape))
        if rng.random() < 0.5:
            cut_out, mask = cut_out[:, ::-1], mask[:, ::-1]
        size = np.array(mask.shape)
        corner = rng.choice(np.argwhere(objects)) - size * (0.5, rng.integers(2))
        window = _window(corner, size, shape)
        image[window][mask], objects[window][mask] = cut_out[mask], objects.max() + 1
    return image, objects


def _window(corner: np.ndarray, size: np.ndarray, shape: np.ndarray) -> tuple[slice, ...]:
    """A box of `size` at `corner`, moved to lie within `shape`."""
    start = corner.clip(0, shape - size).astype(int)
    return tuple(map(slice, start, start + size))
