"""What the commands share: options, progress, and the check that no user's file is replaced."""

import functools
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import click

from ..batch import Job, Result, run_batch
from ..errors import InputError
from ..io import IMAGE_SUFFIXES, MASK_SUFFIXES, Source, is_own_file, load_mask
from ..model_archive import is_model_archive
from ..pairing import pair_files


def _counted_from_zero(
    context: click.Context, option: click.Parameter, bands: tuple[int, ...] | None
) -> tuple[int, ...] | None:
    return bands and tuple(band - 1 for band in bands)


PATH = click.Path(path_type=Path)
images_argument = click.argument("images", nargs=-1, required=True, type=PATH)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1), help="Images at once.  [default: one a core]"
)
overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Also replace files that fuzzyseg did not write."
)
frame_option = click.option(
    "--frame", type=click.IntRange(1), help="The frame, slice or page of a stack.  [default: 1]"
)
bands_option = click.option(
    "--bands",
    type=click.IntRange(1),
    nargs=3,
    metavar="R G B",
    callback=_counted_from_zero,
    help="Deep: the three bands that the network sees, counted from 1.",
)


def mask_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options of `load_mask`, and pass them to the command as the dict `mask_options`."""

    @click.option("--invert", is_flag=True, help="Swap the mask's foreground and background.")
    @click.option(
        "--background", metavar="VALUE", help="The mask's background: a number, #rrggbb or none."
    )
    @click.option(
        "--ignore",
        metavar="VALUE",
        multiple=True,
        help='Mask values to leave out, such as 255 or "1 2", or none. Repeatable.',
    )
    @click.option(
        "--exact", is_flag=True, help="Take every value of the mask as a region, soft edges too."
    )
    @click.option("--threshold", type=float, help="Where to cut a probability map.  [default: 0.5]")
    @functools.wraps(command)
    def gathered(**options: Any) -> Any:
        options["ignore"] = options["ignore"] or None
        names = ("invert", "background", "ignore", "exact", "threshold")
        chosen = {name: options.pop(name) for name in names}
        return command(mask_options=chosen, **options)

    return gathered


def partner_finder(
    files: Sequence[Source], partners: Sequence[Source], given: Path, what: str
) -> Callable[[Source], Source]:
    """From each of `files` to its partner, such as its mask, among those that `given` holds.

    A single file serves them all, unless it is named after one of them.
    """
    pairing = pair_files(files, partners, what)
    if pairing.pairs:
        return pairing.partner
    if list(partners) == [given]:
        return lambda _: given
    raise InputError(pairing.problems[files[0]])


def with_progress(
    work: Callable[[Job], Result],
    named_jobs: Mapping[str, Job],
    workers: int | None,
    threads: bool = False,
    failures: list[str] | None = None,
) -> Iterator[Result]:
    """Yield the results. Failures are printed and listed as they come, and end in an InputError."""
    failures = [] if failures is None else failures
    total = len(named_jobs)
    hidden = total < 2 or not sys.stderr.isatty()
    with (
        closing(run_batch(work, named_jobs, workers or -1, threads)) as outcomes,
        click.progressbar(outcomes, total, file=sys.stderr, show_pos=True, hidden=hidden) as bar,
    ):
        for outcome in bar:
            if not hidden:
                click.echo("\r\033[K", nl=False, err=True)  # make room for a line above the bar
            if outcome.result is not None:
                yield outcome.result
            elif total == 1:
                raise InputError(outcome.error)
            else:
                failures.append(outcome.failure)
                click.echo(f"Skipped {outcome.failure}", err=True)
    if failures:
        raise InputError(f"{len(failures)} of {total} skipped; the lines above say why.")


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Source], overwrite: bool) -> None:
    """Refuse, before any work, outputs that cannot be written or would destroy a user's file.

    An input is never replaced, under whatever name or link it is reached. Any other image, label
    file, archive or annotation is replaced only if fuzzyseg wrote it, or with `overwrite`.
    """
    kept = {_identity(path) for path in inputs if isinstance(path, Path) and path.exists()}
    names, foreign = set(), []
    for output in outputs:
        _check_writable(output)
        name = str(output.resolve()).casefold()  # most desktops' disks ignore letter case
        if name in names:
            raise InputError(f"Two results would be written to {output}. Choose separate outputs.")
        names.add(name)
        if output.exists() and _identity(output) in kept:
            raise InputError(
                f"{output} is an input and would be overwritten. Choose another output."
            )
        if output.exists() and not overwrite and _is_users_own(output):
            foreign.append(output)
    if foreign:
        others = f", like {len(foreign) - 1} more files" if len(foreign) > 1 else ""
        raise InputError(
            f"{foreign[0]} was not written by fuzzyseg and would be overwritten{others}. "
            "Choose another output, or add --overwrite."
        )


def check_model_name(path: Path | None) -> None:
    if path and path.suffix.lower() != ".npz":
        raise InputError("--save-model takes a name that ends in .npz.")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _check_writable(output: Path) -> None:
    try:
        folder = next(parent for parent in output.absolute().parents if parent.exists())
        if output.is_dir():
            reason = "it is a folder"
        elif not folder.is_dir():
            reason = f"{folder} is not a folder"
        elif not os.access(folder, os.W_OK):
            reason = f"{folder} is read-only"
        else:
            return
    except OSError as error:
        reason = str(error.strerror)
    raise InputError(f"Cannot write {output}: {reason}. Choose another place.")


def _is_users_own(path: Path) -> bool:
    if path.suffix.lower() in IMAGE_SUFFIXES:
        return not is_own_file(path)
    if path.suffix.lower() == ".npz":
        return not is_model_archive(path)
    # An annotation shares its ending with reports, which may be replaced.
    with suppress(InputError):
        return path.suffix.lower() in MASK_SUFFIXES and bool(load_mask(path, warn=False))
    return False
