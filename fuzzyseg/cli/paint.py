"""`fuzzyseg paint`: objects or classes from brush strokes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np

from fuzzyseg.arrays import count_values, valid_pixels
from fuzzyseg.cli.common import PATH, bands_option, check_model_name, images_argument
from fuzzyseg.cli.segmenting import Outputs, Plan, output_options
from fuzzyseg.errors import InputError, check_number
from fuzzyseg.io import LoadedImage, LoadedMask, Source, load_mask, source_name
from fuzzyseg.learned import painting
from fuzzyseg.learned.painting.strokes import as_strokes
from fuzzyseg.pairing import mask_files, pair_files
from fuzzyseg.sources.network import fetch_network


@click.command()
@images_argument
@click.option(
    "--strokes",
    type=PATH,
    help="A label image or a layer of coloured strokes; or a folder of them, paired by name.",
)
@output_options
@click.option(
    "--colour",
    "colours",
    multiple=True,
    metavar="COLOUR",
    help="The colour of label 1 (the background), then of 2, and so on. Repeatable.",
)
@click.option("--recipe", type=click.Choice(painting.RECIPES), help="Objects.  [default: refined]")
@bands_option
@click.option("--classes", is_flag=True, help="Learn classes, and find them wherever they lie.")
@click.option(
    "--name", "names", multiple=True, help="The name of class 1, then of 2, and so on. Repeatable."
)
@click.option("--save-model", type=PATH, help="Learn classes, and save the model as .npz.")
@click.option("--model", "model_path", type=PATH, help="Apply this saved class model.")
@click.option(
    "--tolerance", type=float, help="Classes: more leaves less unknown, inf none.  [default: 1]"
)
def paint(
    images: tuple[Path, ...],
    strokes: Path | None,
    outputs: Outputs,
    colours: tuple[str, ...],
    recipe: str | None,
    bands: tuple[int, ...] | None,
    classes: bool,
    names: tuple[str, ...],
    save_model: Path | None,
    model_path: Path | None,
    tolerance: float | None,
) -> None:
    """Segment IMAGES, files or folders, from brush strokes.

    By default, stroke 1 marks the background and each other number one object. With --classes,
    the strokes on some of the images teach classes, which are then found in all of them.
    """
    if classes or save_model or model_path:
        _refuse("Classes take no", recipe=recipe, bands=bands)
    else:
        _refuse("Add --classes to use", name=names, tolerance=tolerance)
    tolerance = 1.0 if tolerance is None else tolerance
    check_number("--tolerance", tolerance, painting.LEAST_TOLERANCE, np.inf)
    if model_path:
        given = {"strokes": strokes, "colour": colours, "name": names, "save-model": save_model}
        _refuse("A saved model is applied as it is, without", **given)
        model = painting.load_class_model(model_path)
        _find_classes(Plan(images, outputs, also_reads=[model_path]), model, tolerance)
    elif strokes is None:
        raise InputError("Give --strokes, or a saved class model with --model.")
    elif classes or save_model:
        check_model_name(save_model)
        files = mask_files(strokes)
        paths = [strokes, *(file for file in files if isinstance(file, Path))]
        plan = Plan(images, outputs, also_reads=paths, also_writes=[save_model])
        model = painting.learn_classes(_examples(plan, files, colours), names)
        shares = ", ".join(f"{source} {share:.2f}" for source, share in model.shapley.items())
        click.echo(f"Learned {len(model.names)} classes. Shapley values: {shares}.")
        if save_model:
            model.save(save_model)
        _find_classes(plan, model, tolerance)
    else:
        plan = Plan(images, outputs, mask=strokes, mask_name="strokes file")
        _find_objects(plan, colours, recipe or painting.RECIPES[0], bands)


def _refuse(reason: str, **options: object) -> None:
    if given := [f"--{name}" for name, value in options.items() if value not in (None, ())]:
        raise InputError(f"{reason} {' or '.join(given)}.")


def _find_objects(
    plan: Plan, colours: Sequence[str], recipe: str, bands: tuple[int, ...] | None
) -> None:
    if recipe == "deep":
        fetch_network()

    def segment(image: LoadedImage, mask: LoadedMask | None) -> tuple[np.ndarray, list[str]]:
        assert mask is not None
        (strokes,), doubt = painting.number_strokes([mask], colours)
        result = painting.segment_painted(image.pixels, strokes, recipe, bands=bands)
        count = sum(number != painting.BACKGROUND for number in result.numbers)
        summary = f"Painting, {recipe} recipe. Objects: {count}."
        return result.labels, [*filter(None, [doubt]), summary, *result.notes]

    # Strokes are never resized: they would no longer lie where they were painted.
    options = {"shape": None, "ignore": "none"}
    plan.run(
        segment,
        mask_options=options,
        describe_mask=False,
        background=painting.BACKGROUND,
        painted=True,
    )


def _examples(
    plan: Plan, files: list[Source], colours: Sequence[str]
) -> Iterator[tuple[LoadedImage, np.ndarray]]:
    """Each painted image with its strokes, one at a time."""
    photos: list[Source] = [*plan.photos]
    pairs = {photos[0]: files[0]}
    if len(photos) > 1 or len(files) > 1:
        pairing = pair_files(photos, files, "strokes file")
        if not (pairs := pairing.pairs):
            raise InputError(
                f"No image has a name that matches {source_name(files[0])}. "
                "Name each strokes file after the image that it was painted on."
            )
        for unused in (file for file in files if file not in pairs.values()):
            click.echo(f"{source_name(unused)} matches no single image, and is not used.")
    masks = [load_mask(file, ignore="none", warn=False) for file in pairs.values()]
    numbered, doubt = painting.number_strokes(masks, colours)
    if doubt:
        click.echo(doubt)
    painted = dict(zip(pairs, numbered, strict=True))
    for photo in filter(painted.__contains__, plan.photos):
        image = plan.load(photo)
        try:
            strokes = as_strokes(painted[photo], image.pixels.shape)
        except InputError as error:
            raise InputError(f"{source_name(pairs[photo])}: {error}") from error
        yield image, strokes


def _find_classes(plan: Plan, model: painting.ClassModel, tolerance: float) -> None:
    def segment(image: LoadedImage, _: LoadedMask | None) -> tuple[np.ndarray, list[str]]:
        result = model.segment(image, tolerance=tolerance, warn=False)
        counts = count_values(result.labels, max(model.numbers) + 1)
        present = np.count_nonzero(valid_pixels(image.pixels))
        counts[0] -= result.labels.size - present
        names = model.names | {0: "unknown"}
        shares = (
            f"{name} ({number}) {counts[number] / present:.1%}" for number, name in names.items()
        )
        return result.labels, [f"Classes: {', '.join(shares)}.", *result.notes]

    plan.run(segment, background=painting.BACKGROUND)
