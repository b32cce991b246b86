"""`fuzzyseg sofm`: segment files with SOFM-FI."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import numpy as np

from fuzzyseg.cli.common import PATH, bands_option, check_model_name, images_argument
from fuzzyseg.cli.segmenting import Outputs, Plan, output_options
from fuzzyseg.errors import InputError
from fuzzyseg.io import LoadedImage, LoadedMask
from fuzzyseg.methods.sofm import (
    RECIPES,
    SofmModel,
    apply_model,
    fit_and_segment,
    learn_sofm_fi,
    load_model,
    make_recipe,
)
from fuzzyseg.sofm_fi.classifiers import MEASURES
from fuzzyseg.sofm_fi.fuzzification import FUZZIFICATIONS
from fuzzyseg.sources.network import fetch_network


@click.command()
@images_argument
@output_options
@click.option("--recipe", type=click.Choice(list(RECIPES)), help="[default: refined]")
@click.option("--detail", type=float, help="Regions: 0 is coarse, 1 is fine.  [default: 0.5]")
@click.option("--colour-classes", is_flag=True, help="Write classes instead of regions.")
@click.option("-M", "--n-classes", type=int, help="Colour classes.  [default: 16; paper: 6]")
@click.option("--features", help='A sum of spaces such as "RGB+HS+xy", or "bands".')
@click.option("--gamma", type=float, help="Paper: the U-matrix threshold.  [default: automatic]")
@click.option("--fuzzification", type=click.Choice(FUZZIFICATIONS), help="Paper.  [default: none]")
@click.option("--measure", type=click.Choice(list(MEASURES)), help="Paper.  [default: lambda]")
@click.option("-T", "--t", type=float, help="Paper: divides the densities.  [default: 1]")
@click.option("--map-size", type=int, help="Nodes along a side of the map.")
@click.option("--steps", type=int, help="Training steps.")
@click.option("--sample-share", type=float, help="Share of the pixels to train on.")
@click.option("--seed", type=int, help="[default: 0]")
@bands_option
@click.option("--one-model", is_flag=True, help="Learn one model from all the images.")
@click.option("--save-model", type=PATH, help="Learn one model, and save it as .npz.")
@click.option("--model", "model_path", type=PATH, help="Use this saved model, without training.")
def sofm(
    images: tuple[Path, ...],
    outputs: Outputs,
    colour_classes: bool,
    one_model: bool,
    save_model: Path | None,
    model_path: Path | None,
    **options: Any,
) -> None:
    """Segment IMAGES, files or folders, with SOFM-FI."""
    settings = {name: value for name, value in options.items() if value is not None}
    model = _saved_model(model_path, **settings) if model_path else None
    name = settings.pop("recipe", next(iter(RECIPES)))
    recipe = model.recipe if model else make_recipe(name, **settings)
    check_model_name(save_model)
    plan = Plan(images, outputs, also_reads=[model_path], also_writes=[save_model])
    if recipe.needs_network:
        fetch_network()
    by_class = colour_classes or not recipe.finds_regions
    if model is None and len(plan.photos) > 1:
        if one_model or save_model:
            model = learn_sofm_fi(_readable(plan), name, **settings)
        elif by_class:
            click.echo(
                "Each image gets its own model, so a class's number differs from file to file. "
                "Add --one-model to keep the numbers the same."
            )
    if model and save_model:
        model.save(save_model)

    def segment(image: LoadedImage, _: LoadedMask | None) -> tuple[np.ndarray, list[str]]:
        result = apply_model(image, model) if model else fit_and_segment(image, recipe)
        if save_model and not model:
            result.model.save(save_model)
        if by_class:
            labels, found = result.classes, f"Colour classes: {result.n_winning_classes}."
        else:
            labels, found = result.labels, f"Regions: {result.n_labels}."
        return labels, [f"SOFM-FI, {result.recipe} recipe.", found, *result.notes]

    plan.run(segment, background=1, arbitrary=True)


def _saved_model(path: Path, detail: float | None = None, **settings: Any) -> SofmModel:
    if settings:
        raise InputError(f"A saved model has its own settings. Leave out {', '.join(settings)}.")
    model = load_model(path)
    return model if detail is None else model.with_detail(detail)


def _readable(plan: Plan) -> Iterator[LoadedImage]:
    """The photos one at a time. A damaged one is reported later, when it is to be segmented."""
    for photo in plan.photos:
        with suppress(InputError):
            yield plan.load(photo)
