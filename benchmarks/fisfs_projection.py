"""Refit the projection of the network's tokens on the first half of DATA/objects.

python -m benchmarks.fisfs_projection DATA
"""

import hashlib
import io
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
from PIL import Image
from scipy.special import expit

from benchmarks import fisfs_scenes, network_cache
from benchmarks.fisfs_data import halves, write_card
from benchmarks.fisfs_scenes import FOLDS, describe_scenes, photo_scenes
from benchmarks.training import Adam
from fuzzyseg.io import write_atomically
from fuzzyseg.learned.projection import EVEN_ODDS, FILE, OBJECT_DIMENSIONS, stack_layers

_EPOCHS, _TOKENS_A_STEP, _DROPOUT, _LEARNING_RATE = 6, 128, 0.6, 5e-4
_BACKGROUND_SHARE = 0.3  # of the tokens that the second half of the map is fitted on
# A scene's tokens (N, 768), and the share of each that lies on the background and on each object.
Example = tuple[np.ndarray, np.ndarray]


def make_example(tokens: np.ndarray, objects: np.ndarray) -> Example:
    grid = stack_layers(tokens).astype(np.float16)  # which halves the memory
    masks = (Image.fromarray(np.float32(objects == k)) for k in range(objects.max() + 1))
    shares = [np.ravel(mask.resize(grid.shape[1::-1], Image.Resampling.BOX)) for mask in masks]
    return grid.reshape(-1, grid.shape[2]), np.column_stack(shares)


def fit_projection(examples: Sequence[Example]) -> np.ndarray:
    """float32 (768, 48), rounded to the half precision in which it is stored."""
    both = np.hstack([_fit_half(examples, share) for share in (0, _BACKGROUND_SHARE)])
    return both.astype(np.float16).astype(np.float32)


def _fit_half(examples: Sequence[Example], background_share: float) -> np.ndarray:
    """Adam on the logistic loss of "these two tokens lie on one object", a scene a step."""
    rng = np.random.default_rng(0)
    weights = np.float32(rng.normal(0, 0.003, (examples[0][0].shape[1], OBJECT_DIMENSIONS)))
    order = np.concatenate([rng.permutation(len(examples)) for _ in range(_EPOCHS)])
    optimiser = Adam(weights, _LEARNING_RATE, len(order))
    for number in order:
        tokens, shares = _sample(examples[number], background_share, rng)
        kept = rng.random(tokens.shape, np.float32) > _DROPOUT
        tokens = (tokens - tokens.mean(axis=0)) * kept / (1 - _DROPOUT)
        points = tokens @ weights
        squares = (points**2).sum(axis=1)
        distances = squares[:, None] + squares - 2 * points @ points.T
        # Two tokens of the background count neither as one object nor as two.
        same, different = shares[:, 1:] @ shares[:, 1:].T, 1 - shares @ shares.T
        apart = expit(distances - EVEN_ODDS)
        pull = same * apart - different * (1 - apart)
        gradient = tokens.T @ (pull.sum(axis=1, keepdims=True) * points - pull @ points)
        optimiser.step(gradient)
    return weights


def _sample(example: Example, background_share: float, rng: np.random.Generator) -> Example:
    """Draw from each object in proportion to the root of its area, so that small ones count."""
    tokens, shares = example
    areas = shares.sum(axis=0, dtype=float) + 1e-6
    roots = np.sqrt(areas[1:])
    wanted = np.append(background_share, (1 - background_share) * roots / roots.sum())
    chance = shares @ (wanted / areas)
    rows = rng.choice(len(tokens), _TOKENS_A_STEP, p=chance / chance.sum())
    shares = shares[rows]
    if not background_share:
        shares[:, 0] = 0
    return np.float32(tokens[rows]), shares / shares.sum(axis=1, keepdims=True)


def _examples(photos: Sequence[Path]) -> list[tuple[int, Example]]:
    """Every scene, with its photo's fold."""
    return [
        (index % FOLDS, make_example(network_cache.image_tokens(image), objects))
        for index in range(len(photos))
        for image, objects in photo_scenes(photos, index)
    ]


def out_of_fold(photos: Sequence[Path]) -> dict[Path, np.ndarray]:
    """For each photo, a projection that was fitted without it.

    Whatever is fitted on top of the projection must see it as poor as it is on a new photo.
    """
    scripts = map(Path, (__file__, fisfs_scenes.__file__))
    sources = [*scripts, *(photo.with_suffix(".png") for photo in photos)]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    path = network_cache.FOLDER / f"projections-{digest}.npy"
    if not path.exists():
        examples, buffer = _examples(photos), io.BytesIO()
        others = [[one for own, one in examples if own != fold] for fold in range(FOLDS)]
        np.save(buffer, [fit_projection(rest) for rest in others])
        write_atomically(path, buffer.getvalue())
    projections = np.load(path)
    return {photo: projections[i % FOLDS] for i, photo in enumerate(photos)}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--output", type=click.Path(path_type=Path), default=FILE)
def main(data: Path, output: Path) -> None:
    photos = halves(data)[0]
    names = [f"layer {layer}, number {number}" for layer in (9, 12) for number in range(384)]
    projection = fit_projection([one for _, one in _examples(photos)]).astype(np.float16)
    np.savez_compressed(output, projection=projection, cues=names)
    purpose = (
        "A linear map from layers 9 and 12 of DINOv2-small to 48 numbers, which are alike on one "
        "object. The deep recipes of FISFS and of painting use it. It was fitted on "
        f"{describe_scenes()}."
    )
    cues = ["The 384 numbers of layer 9, then those of layer 12."]
    write_card(output, purpose, cues, photos, "fisfs_projection")


if __name__ == "__main__":
    main()
