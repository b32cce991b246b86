from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from threadpoolctl import threadpool_info, threadpool_limits

import fuzzyseg as fs
from fuzzyseg.cli import main
from fuzzyseg.fisfs.foreground import default_regions
from fuzzyseg.methods import fisfs as method
from fuzzyseg.render import display_rgb
from fuzzyseg.samples.scenes import SCENES, scene
from fuzzyseg.sources.network import network_tokens

COINS = scene("Three coins")
ROWS, COLUMNS = np.indices((200, 300))
both_recipes = pytest.mark.parametrize("recipe", ["refined", "paper"])


def disc(row, column, radius):
    return np.hypot(ROWS - row, COLUMNS - column) < radius


def box(top, left, bottom, right):
    return (top <= ROWS) & (bottom > ROWS) & (left <= COLUMNS) & (right > COLUMNS)


def stacked(*shapes):
    return np.max([shape * number for number, shape in enumerate(shapes, 1)], axis=0)


def error(image, truth, **options):
    labels = fs.segment_fisfs(image, truth > 0, int(truth.max()), **options).labels
    return fs.evaluate(labels, truth, truth > 0).average_error


@pytest.mark.parametrize("name", SCENES)
def test_the_samples_come_apart(name):
    assert error(scene(name).image, scene(name).reference) < 3


LAYOUTS = {
    "a disc in a disc": stacked(disc(100, 150, 90), disc(100, 150, 40)),
    "a cross": stacked(box(80, 20, 120, 280), box(10, 130, 190, 170)),
    "uneven stripes": stacked(box(20, 20, 180, 280), box(50, 20, 180, 280), box(160, 20, 180, 280)),
    "a small one on a large one": stacked(box(20, 20, 180, 280), disc(60, 220, 12)),
}


@pytest.mark.parametrize("bands", [1, 3, 7])
@pytest.mark.parametrize("noise", [0, 0.03])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_flat_shapes_are_told_by_colour(layout, noise, bands):
    truth = LAYOUTS[layout]
    colours = np.array([np.resize(c, bands) for c in (0, [0.2, 0.3], [0.9, 0.5], [0.55, 0.9])])
    image = colours[truth] + np.random.default_rng(0).normal(0, noise, (*truth.shape, bands))
    assert error(image.clip(0, 1), truth) < 1


def test_alike_objects_are_cut_at_their_neck():
    truth = stacked(disc(100, 100, 85), disc(100, 215, 35))
    image = np.random.default_rng(0).normal(0.5, 0.03, truth.shape)
    assert error(image, truth) < 2 < error(image, truth, recipe="paper")


@pytest.mark.parametrize("side", [4, 7, 10])
def test_a_crowd_of_touching_discs_of_one_colour_is_cut_at_the_necks(side):
    cell, within_cell = np.divmod(np.indices((38 * side, 38 * side)), 38)
    truth = (cell[0] * side + cell[1] + 1) * (np.hypot(*(within_cell - 18.5)) < 20.5)
    image = np.random.default_rng(0).normal(0.1 + 0.6 * (truth > 0), 0.02)
    assert error(image, truth) < 2


def test_a_glint_on_a_shaded_surface_is_not_an_object():
    truth = stacked(disc(100, 90, 70), disc(100, 210, 65))
    mottled = 0.3 + 0.15 * np.sin(ROWS / 9) * np.sin(COLUMNS / 11)
    assert error(np.where(disc(70, 70, 7), 1, mottled), truth) < 2


def test_objects_that_do_not_touch_are_exact():
    truth = stacked(box(5, 5, 190, 200) & ~disc(100, 100, 52), disc(100, 100, 50), disc(9, 290, 4))
    assert error(np.random.default_rng(0).random(truth.shape), truth) == 0
    result = fs.segment_fisfs(np.zeros(truth.shape), truth > 0)
    assert result.n_regions == 3
    assert "no piece may be cut" in result.trace.explain()["Choice"]


def test_hints_decide_the_split_and_the_numbers():
    truth = stacked(disc(100, 50, 45), disc(100, 135, 45), disc(100, 220, 45))
    image = np.full(truth.shape, 0.5)
    for hints in ([(100, 135), (100, 50)], [(100, 220), (100, 135)]):
        labels = fs.segment_fisfs(image, truth > 0, 2, hints=hints).labels
        for number, hint in enumerate(hints, 1):
            assert (labels[truth == truth[hint]] == number).mean() > 0.9


CHAIN = stacked(disc(100, 50, 45), disc(100, 135, 45), disc(100, 220, 45))


def test_several_strokes_join_into_one_object_and_keep_their_number():
    strokes = np.zeros(CHAIN.shape, int)
    strokes[90:110, 50] = strokes[90:110, 220] = 2
    strokes[:, 135] = 1  # this one runs over the background too
    strokes[0, 0] = 5
    result = fs.segment_fisfs(np.full(CHAIN.shape, 0.5), CHAIN > 0, 2, hints=strokes)
    assert (result.labels == np.array([0, 2, 1, 2])[CHAIN])[CHAIN > 0].mean() > 0.9
    assert (result.labels == strokes * (CHAIN > 0))[strokes > 0].all()
    assert "numbered 5 lie wholly on the background" in result.notes[0]


@pytest.mark.parametrize(("painted", "region"), [(3, 3), (7, 1)])
def test_a_lone_stroke_keeps_its_number_if_there_is_such_a_region(painted, region):
    strokes = disc(100, 135, 5) * painted
    labels = fs.segment_fisfs(np.full(CHAIN.shape, 0.5), CHAIN, hints=strokes).labels
    assert labels[100, 135] == region
    assert fs.evaluate(labels, CHAIN, CHAIN > 0).average_error < 2


def test_a_numbered_mask_sets_the_default_count_and_specks_do_not():
    specks = (ROWS % 12 < 3) & (COLUMNS % 12 < 3) & (ROWS < 40)
    assert fs.segment_fisfs(np.zeros(CHAIN.shape), CHAIN).n_regions == 3
    assert default_regions(CHAIN > 0)[0] == 2
    assert default_regions(np.where(specks, 100 + ROWS // 12 * 30 + COLUMNS // 12, CHAIN))[0] == 3
    apart = disc(120, 50, 40) | disc(120, 150, 40) | disc(120, 250, 20)
    assert default_regions(apart | specks)[0] == default_regions(255 * apart)[0] == 3


def test_the_cap_on_regions_is_told():
    count, note = default_regions((ROWS % 6 < 4) & (COLUMNS % 6 < 4))
    assert count == 1000
    assert "1,700 pieces" in note and "at most 1,000" in note


def test_many_separate_discs_are_exact():
    truth = stacked(*(disc(y, x, 12) for y in range(25, 190, 30) for x in range(25, 290, 30)))
    assert error(np.random.default_rng(0).normal(0.5, 0.02, truth.shape), truth) == 0


def test_overlapping_jobs_leave_no_limit_on_blas():
    def threads():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    with threadpool_limits(2, "blas"), ThreadPoolExecutor(3) as pool:
        before = threads()
        list(
            pool.map(
                lambda count: fs.segment_fisfs(COINS.image, COINS.foreground, count), [2, 3, 9]
            )
        )
        assert threads() == before


@pytest.mark.parametrize("name", ["Passing horses", "Coin on a coin", "Zebras and a horse"])
def test_the_deep_recipe_splits_the_samples(network, name):
    assert error(scene(name).image, scene(name).reference, recipe="deep") < 3


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_deep_recipe_tells_flat_shapes_by_colour(network, layout):
    colours = np.array([(0, 0, 0), (0.2, 0.3, 0.2), (0.9, 0.5, 0.9), (0.55, 0.9, 0.55)])
    assert error(colours[LAYOUTS[layout]], LAYOUTS[layout], recipe="deep") < 1


@pytest.mark.parametrize("recipe", ["refined", "deep"])
def test_a_small_object_on_a_plain_one_takes_none_of_it(network, recipe):
    rng = np.random.default_rng(11)
    for radius in range(7, 19, 2):
        truth = stacked(box(20, 20, 180, 280), disc(*rng.uniform(45, (155, 255)), radius))
        colours = rng.random((3, 3))
        colours[2] = (colours[1] + 0.5) % 1
        assert error(colours[truth], truth, recipe=recipe) < 1


def test_the_deep_recipe_takes_grey_and_chosen_bands(network):
    assert error(COINS.image.mean(axis=2), COINS.reference, recipe="deep") < 3
    five = np.dstack([COINS.image, COINS.image[..., :2]])
    assert error(five, COINS.reference, recipe="deep", bands=(0, 1, 2)) < 3
    with pytest.raises(fs.InputError, match="this image has 5"):
        fs.segment_fisfs(five, COINS.foreground, recipe="deep")


def test_given_tokens_save_running_the_network(network, monkeypatch):
    expected = fs.segment_fisfs(COINS.image, COINS.foreground, 4, recipe="deep")
    tokens = network_tokens(COINS.image)
    monkeypatch.delattr(method, "network_tokens")
    result = fs.segment_fisfs(COINS.image, COINS.foreground, 4, recipe="deep", tokens=tokens)
    assert (result.labels == expected.labels).all()
    assert "the network" in result.trace.explain()["Superpixels"]
    assert result.trace.embedding.shape == (result.trace.memberships.shape[1], 3)


@both_recipes
def test_memberships_sum_to_one_on_the_foreground(recipe):
    result = fs.segment_fisfs(COINS.image, COINS.foreground, 4, recipe=recipe)
    memberships = np.array([result.membership(label) for label in (1, 2, 3, 4)])
    assert memberships.dtype == np.float32
    assert np.allclose(memberships.sum(axis=0), COINS.foreground, atol=1e-4)
    if recipe == "refined":
        assert ((memberships.argmax(axis=0) + 1) * COINS.foreground == result.labels).all()


@both_recipes
def test_only_yes_or_no_is_taken_from_the_mask(recipe):
    image, mask = COINS.image.copy(), COINS.reference.copy()
    labels = fs.segment_fisfs(image, mask, 3, recipe=recipe, seed=5).labels
    again = fs.segment_fisfs(display_rgb(image), mask > 0, 3, recipe=recipe, seed=5).labels
    assert (labels == again).all()
    assert (image == COINS.image).all() and (mask == COINS.reference).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"foreground": np.zeros((384, 512))}, "empty"),
        ({"foreground": np.ones((100, 100))}, "100×100 but the image is 512×384"),
        (
            {"foreground": np.arange(384 * 512).reshape(384, 512) < 2, "n_regions": 3},
            "more regions",
        ),
        ({"n_regions": 0}, "n_regions"),
        ({"foreground": COINS.foreground, "hints": [(0, 0)]}, "background"),
        ({"hints": [(0, 0), (99, 99)], "n_regions": 1}, "2 hints for 1"),
        ({"hints": [(0, 0)], "recipe": "paper"}, "no hints"),
        ({"hints": [(0, 0), (0, 0)]}, "same spot"),
        ({"hints": [(0.5, 0)]}, "whole number"),
        ({"hints": np.ones((100, 100), int)}, "strokes of the image's shape"),
        ({"t_max": 0.05}, "refined recipe takes no t_max"),
        ({"raw_bands": True, "recipe": "deep"}, "use the paper recipe"),
        ({"bands": (0, 1, 2)}, "use the deep recipe"),
        ({"tokens": np.zeros((30, 30, 384)), "recipe": "deep"}, "network_tokens"),
    ],
)
def test_bad_input_is_named(options, cause):
    with pytest.raises(fs.InputError, match=cause):
        fs.segment_fisfs(COINS.image, **options)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    shape=st.tuples(*[st.sampled_from([1, 2, 3, 17, 60])] * 2, st.sampled_from([1, 2, 3, 256])),
    levels=st.sampled_from([1, 2, 200]),
    dtype=st.sampled_from([bool, np.uint8, np.uint16, np.float16, np.float64]),
    filled=st.sampled_from([0.02, 0.4, 1]),
    count=st.sampled_from([None, 1, 2, 3, 17, 60]),
    options=st.sampled_from([{}, {}, *({"recipe": "paper", "t_max": t} for t in (0, 0.05, 10))]),
)
def test_odd_input_gives_a_valid_result_or_an_input_error(
    shape, levels, dtype, filled, count, options
):
    generator = np.random.default_rng(0)
    image = generator.integers(0, levels, shape).astype(dtype)
    mask = generator.random(shape[:2]) < filled
    try:
        result = fs.segment_fisfs(image, mask, count, **options)
    except fs.InputError:
        assert mask.sum() < (count or 1)
        return
    assert ((result.labels > 0) == mask).all()
    assert set(result.labels[mask]) == set(range(1, result.n_regions + 1))
    assert result.n_regions == (count or result.n_regions) or "told apart" in result.notes[-1]
    assert ((result.membership(1) >= 0) & (result.membership(1) <= 1 + 1e-6)).all()
    assert all(result.trace.explain().values())
    if result.n_regions > 1:
        assert all(theta is None or 0 <= theta <= np.pi / 2 for theta in result.angles().thetas)


@pytest.fixture
def fisfs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rgb = display_rgb(COINS.image)
    Image.fromarray(rgb).save("coins.png")
    Image.fromarray(COINS.foreground).save("mask.png")
    Image.fromarray(rgb * COINS.foreground[..., None]).save("on_black.png")
    Image.fromarray(np.dstack([rgb, np.uint8(255 * COINS.foreground)])).save("cut_out.png")
    return lambda line: CliRunner().invoke(main, ["fisfs", *line.split()])


@both_recipes
def test_the_command_gives_pythons_labels(fisfs, recipe):
    outcome = fisfs(f"coins.png --mask mask.png --regions 3 -o out.png --recipe {recipe} --explain")
    assert f"{recipe} recipe. Regions: 3." in outcome.output and "Choice:" in outcome.output
    expected = fs.segment_fisfs(COINS.image, COINS.foreground, 3, recipe=recipe).labels
    assert (fs.read_labels("out.png") == expected).all()


@pytest.mark.parametrize("given", ["cut_out.png", "on_black.png --zero-background"])
def test_the_command_takes_the_foreground_from_the_image(fisfs, given):
    assert fisfs(f"{given} --regions 3 -o out.png").exit_code == 0
    assert fs.evaluate(fs.read_labels("out.png"), COINS.reference).average_error < 1


def test_the_command_runs_a_baseline(fisfs):
    assert fisfs("coins.png --mask mask.png --regions 3 --baseline PCM-CIL -o b.png").exit_code == 0
    expected = fs.baseline_labels(COINS.image, COINS.foreground, 3)["PCM-CIL"]
    assert (fs.read_labels("b.png") == expected).all()


@pytest.mark.parametrize("line", ["coins.png -o out.png", "coins.png --mask mask.png -o mask.png"])
def test_bad_input_exits_2_with_one_line(fisfs, line):
    before = Path("mask.png").read_bytes()
    outcome = fisfs(line)
    assert (outcome.exit_code, len(outcome.output.splitlines())) == (2, 1)
    assert Path("mask.png").read_bytes() == before
