"""Refit the models of refined and deep FISFS on the first half of DATA/objects.

python -m benchmarks.fisfs_fit DATA [--recipe refined|deep] [--cross-validate]
"""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from benchmarks.fisfs_data import halves, write_card
from benchmarks.fisfs_examples import Example, make_examples
from benchmarks.fisfs_ranking import make_contest, tune_on_contests
from benchmarks.fisfs_scenes import FOLDS, describe_scenes
from benchmarks.training import Rows, fit_perceptron
from fuzzyseg.kernels import one_blas_thread
from fuzzyseg.learned.perceptron import Perceptron
from fuzzyseg.learned.splitting.choice import choose
from fuzzyseg.learned.splitting.models import FILES, Models
from fuzzyseg.learned.splitting.objectness import RegionCues
from fuzzyseg.learned.splitting.proposals import propose
from fuzzyseg.learned.splitting.search import Regions, beam_search

STEPS = 8000
_SEARCHED_REGIONS = 150  # of each example, beside the proposed ones


def fit_borders(examples: Sequence[Example]) -> Perceptron:
    rows = [
        (one.border, np.not_equal(*one.truth.argmax(axis=1)[one.evidence.graph.pairs.T]))
        for one in examples
    ]
    return fit_perceptron(rows, noise=0.2, decay=0.3, steps=STEPS)


def region_rows(
    example: Example, cues: RegionCues, proposed: np.ndarray, rng: np.random.Generator
) -> Rows:
    """The proposed regions, and some that a search meets when its score is the truth plus noise."""
    regions = Regions(lambda masks: example.best_iou(masks) + rng.normal(0, 0.5, len(masks)))
    known = len({*regions.numbers(proposed)})
    beam_search(regions, example.evidence.area, example.count)
    searched = rng.permutation(np.arange(known, len(regions.masks)))[:_SEARCHED_REGIONS]
    masks = regions.stack([*range(known), *searched])
    masks = masks[rng.random(len(masks)) < 0.15 + example.best_iou(masks)]  # most are poor
    return cues(masks), example.target(masks)


def fit_models(examples: Sequence[Example], left_out: Sequence[int | None]) -> list[Models]:
    """A pair of models for each fold of `left_out`, fitted without it. None leaves out no fold."""

    def without(fold: int | None, items: Sequence) -> list:
        return [item for item, one in zip(items, examples, strict=True) if one.fold != fold]

    def fit_objects(fold: int | None) -> Perceptron:
        return fit_perceptron(without(fold, rows), noise=0.25, decay=0.1, steps=STEPS)

    # Each stage must learn from results of the stage before that are as poor as on a new photo.
    folds, rng = dict.fromkeys([*range(FOLDS), *left_out]), np.random.default_rng(0)
    borders = {fold: fit_borders(without(fold, examples)) for fold in folds}
    stages = []
    for one in examples:
        boundary = borders[one.fold](one.border)
        proposed = np.vstack(
            [*map(np.vstack, propose(one.evidence, boundary, one.count, 0).values())]
        )
        stages.append((one, RegionCues(one.evidence, one.border, boundary, one.count), proposed))
    rows = [region_rows(*stage, rng) for stage in stages]
    objects = {fold: fit_objects(fold) for fold in folds}
    contests = [make_contest(*stage, objects[stage[0].fold], rng) for stage in stages]
    return [
        Models(borders[fold], tune_on_contests(objects[fold], without(fold, contests), STEPS // 5))
        for fold in left_out
    ]


def cross_validated_error(example: Example, models: Sequence[Models]) -> float:
    no_hints = np.zeros((0, len(example.truth)), bool)
    memberships = choose(example.evidence, models[example.fold], example.count, no_hints, 0)[2]
    return example.error(memberships == memberships.max(axis=0))


def save(fitted: Models, path: Path, recipe: str, photos: Sequence[Path]) -> None:
    models = fitted._asdict()
    arrays = {
        f"{name}_{part}": array for name, one in models.items() for part, array in vars(one).items()
    }
    np.savez_compressed(path, **arrays)
    purpose = (
        f"The two models of {recipe} FISFS, each a perceptron with one hidden layer. The border "
        "model rates how likely a border between superpixels is to part two objects, and the "
        "object model how well a region matches one. They were fitted on "
        f"{describe_scenes()}, and on drawn scenes."
    )
    cues = [f"The {name} model: {', '.join(one.cues)}." for name, one in models.items()]
    write_card(path, purpose, cues, photos, "fisfs_fit")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--recipe", "recipes", type=click.Choice(list(FILES)), multiple=True, default=list(FILES)
)
@click.option("--output", type=click.Path(path_type=Path), help="Another folder to write to.")
@click.option("--cross-validate", is_flag=True, help="Print the folds' error, and write nothing.")
@one_blas_thread()
def main(data: Path, recipes: Sequence[str], output: Path | None, cross_validate: bool) -> None:
    photos = halves(data)[0]
    for recipe in recipes:
        examples = make_examples(photos, deep=recipe == "deep")
        if cross_validate:
            models = fit_models(examples, range(FOLDS))
            errors = [cross_validated_error(one, models) for one in examples if not one.drawn]
            click.echo(f"{recipe}: {np.mean(errors):.2f} % on {len(errors)} scenes from photos.")
        else:
            path = output / FILES[recipe].name if output else FILES[recipe]
            save(fit_models(examples, [None])[0], path, recipe, photos)
            click.echo(f"Wrote {path.name} from {len(examples)} examples.")


if __name__ == "__main__":
    main()
