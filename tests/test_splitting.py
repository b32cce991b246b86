"""The parts of refined and deep FISFS, and the scripts that fit them."""

import json
import zipfile

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from scipy.optimize import approx_fprime
from scipy.special import expit, softmax

import fuzzyseg as fs
from benchmarks import (
    coco_objects,
    fisfs_examples,
    fisfs_fit,
    fisfs_projection,
    fisfs_scenes,
    network_cache,
)
from benchmarks.fisfs_drawn import drawn_scene
from benchmarks.fisfs_ranking import Contest
from benchmarks.training import fit_perceptron
from fuzzyseg.arrays import as_image
from fuzzyseg.learned.projection import EVEN_ODDS, OBJECT_DIMENSIONS, project_tokens
from fuzzyseg.learned.splitting import split_foreground
from fuzzyseg.learned.splitting.evidence import border_cues, gather_evidence
from fuzzyseg.learned.splitting.hints import checked_hints
from fuzzyseg.learned.splitting.models import FILES, load_models
from fuzzyseg.learned.splitting.objectness import RegionCues
from fuzzyseg.learned.splitting.pipeline import foreground_superpixels
from fuzzyseg.learned.splitting.proposals import as_regions, follow_hints, propose
from fuzzyseg.learned.splitting.search import Regions, beam_search, vote
from fuzzyseg.regions import enlarge

ROWS, COLUMNS = np.indices((100, 260))
# Two discs that meet in a neck at column 85, and a third apart from them.
DISCS = np.max(
    [k * (np.hypot(ROWS - 50, COLUMNS - x) < 40) for k, x in enumerate((50, 120, 210), 1)], 0
)


def evidence_of(embedding=None):
    image = as_image(np.full(DISCS.shape, 0.5))
    superpixels = foreground_superpixels(image, DISCS > 0, 3, np.empty((0, 2), int))[0]
    return gather_evidence(superpixels, embedding), superpixels.overlap(DISCS).argmax(axis=1)


def test_the_outline_has_its_notches_where_two_discs_meet():
    evidence, disc = evidence_of()
    notch = evidence.graph.region_sums["notch"]
    neck = evidence.graph.pairs[np.not_equal(*disc[evidence.graph.pairs.T])]
    assert notch.argmax() in neck and notch.max() > 5 * notch[disc == 3].max()
    assert {tuple(sorted(pair)) for pair in disc[evidence.gaps.pairs]} == {(2, 3)}
    assert evidence.n_pieces == 2


def test_a_random_walk_ends_somewhere_and_hardly_crosses_a_gap():
    evidence, disc = evidence_of()
    ends = evidence.walk(1.0, decay=10)
    assert np.allclose(ends.sum(axis=1), 1, atol=1e-3)
    assert ends[disc == 3][:, disc < 3].sum(axis=1).max() < 0.01


@pytest.mark.parametrize("recipe", FILES)
def test_a_fitted_file_and_its_card_name_the_cues_that_are_measured(recipe):
    evidence, disc = evidence_of(np.zeros((5, 13, 48), np.float32) if recipe == "deep" else None)
    models, border = load_models(FILES[recipe]), border_cues(evidence)
    region = RegionCues(evidence, border, models.border(border), 3)(as_regions(disc))
    assert list(models.border.cues) == list(border)
    assert list(models.object.cues) == list(region)
    card = " ".join(FILES[recipe].with_suffix(".md").read_text(encoding="utf-8").split())
    assert all(name in card for name in [*border, *region])


def test_region_cues_measure_areas_and_cuts():
    evidence, disc = evidence_of()
    border = border_cues(evidence)
    cues = RegionCues(evidence, border, np.full(len(border["length"]), 0.25), 3)(as_regions(disc))
    assert np.allclose(cues["share of its pieces"], [0.5, 0.5, 1], atol=0.04)
    assert np.allclose(cues["boundary on the cut"], [0.25, 0.25, 0], atol=1e-3)
    assert (cues["cuts needed"] == 1).all()


def test_proposals_are_partitions_and_hints_can_overrule_them():
    evidence, disc = evidence_of()
    boundary = np.where(np.not_equal(*disc[evidence.graph.pairs.T]), 0.9, 0.01)
    found = propose(evidence, boundary, 3, seed=0)
    assert all((one.sum(axis=0) == 1).all() for partitions in found.values() for one in partitions)
    for name in ("Merging across unlikely borders", "FCM on likely borders"):
        assert {*map(bytes, found[name][0])} == {*map(bytes, as_regions(disc))}
    hinted = np.eye(len(disc), dtype=bool)[[np.argmax(disc == 2), np.argmax(disc == 1)]]
    followed = follow_hints(evidence, boundary, np.array([disc == 3, disc < 3, disc < 0]), hinted)
    assert (followed == [disc == 2, disc == 1, disc == 3]).all()


def test_the_search_builds_a_partition_that_nobody_proposed():
    truth = as_regions(np.array([0, 0, 1, 1, 1, 2, 2, 0]))
    regions = Regions(lambda masks: (masks[:, None] == truth).all(axis=2).any(axis=1))
    regions.numbers(np.vstack([truth[1:], np.arange(8) < 4]))
    best = beam_search(regions, np.full(8, 1 / 8), 3)[0]
    assert best == regions.numbers(truth)


def test_the_vote_matches_regions_and_is_divided_where_the_voters_differ():
    regions = Regions(lambda masks: np.full(len(masks), 0.5))
    first, second = as_regions(np.arange(10) < 4), as_regions(np.arange(10) < 6)
    voters = np.array([regions.numbers(first), regions.numbers(second)[::-1]])
    memberships = vote(regions, voters, np.full(10, 0.1))
    assert np.allclose(memberships[memberships[:, 0].argmax()], [1] * 4 + [0.5] * 2 + [0] * 4)


def test_a_perceptron_learns_what_no_line_separates():
    x, y = np.random.default_rng(0).normal(size=(2, 2000))
    model = fit_perceptron([({"x": x, "y": 100 * y}, x * y > 0)], noise=0, decay=0, steps=400)
    assert ((model({"y": 100 * y, "x": x}) > 0.5) == (x * y > 0)).mean() > 0.95


@pytest.fixture
def data(tmp_path, monkeypatch):
    """Eight drawn photos with a grey for each object, and tokens that hold it under noise."""
    rng = np.random.default_rng(0)
    (tmp_path / "objects").mkdir()
    for number in range(1, 9):
        objects = drawn_scene(rng)[1]
        photo = tmp_path / "objects" / f"{number}.jpg"
        Image.fromarray(np.uint8(32 * objects + 16)).save(photo)
        fs.write_labels(photo.with_suffix(".png"), objects)

    def tokens(image):
        levels = (enlarge(image[..., 0], (8, 8)) * 7.99).astype(int)
        return np.eye(8).repeat(48, axis=1)[levels] + rng.normal(0, 0.3, (3, 8, 8, 384))

    monkeypatch.setattr(network_cache, "FOLDER", tmp_path / "tokens")
    monkeypatch.setattr(network_cache, "network_tokens", tokens)
    return tmp_path


def run(command, *arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def test_the_projection_is_refitted(data):
    run(fisfs_projection.main, data, "--output", data / "projection.npz")
    kinds = np.broadcast_to(np.eye(8).repeat(48, axis=1)[1:3], (3, 1, 2, 384))
    first, second = project_tokens(kinds, np.load(data / "projection.npz")["projection"])[0]
    assert np.square(first - second)[:OBJECT_DIMENSIONS].sum() > EVEN_ODDS
    assert "1, 2, 3, 4\n" in (data / "projection.md").read_text()


@pytest.fixture
def short_fit(monkeypatch):
    for name in ("RECOLOURED", "CROPS", "COLLAGES"):
        monkeypatch.setattr(fisfs_scenes, name, 1)
    monkeypatch.setattr(fisfs_examples, "DRAWN_A_PHOTO", 1)
    monkeypatch.setattr(fisfs_fit, "STEPS", 200)


@pytest.mark.parametrize("recipe", FILES)
def test_a_recipe_is_refitted(data, short_fit, recipe):
    run(fisfs_fit.main, data, "--recipe", recipe, "--output", data)
    embedding = np.zeros((5, 13, 48), np.float32) if recipe == "deep" else None
    image, mask, models = as_image(DISCS / 3), DISCS > 0, load_models(data / f"{recipe}.npz")
    labels, _ = split_foreground(image, mask, 3, checked_hints(None, mask)[0], models, embedding, 0)
    assert fs.evaluate(labels, DISCS, mask).average_error < 3
    assert "benchmarks.fisfs_fit DATA" in (data / f"{recipe}.md").read_text()


def test_cross_validation_reports_an_error_and_writes_nothing(data, short_fit):
    done = run(fisfs_fit.main, data, "--recipe", "refined", "--output", data, "--cross-validate")
    assert 0 <= float(done.output.split()[1]) < 25  # a single region scores 50
    assert not list(data.glob("*.npz"))


def test_scenes_keep_labels_on_their_objects_and_take_none_from_another_fold(tmp_path):
    photos = [tmp_path / f"{number}.jpg" for number in range(8)]
    for number, photo in enumerate(photos):
        colour = (0, 0, 255) if number % fisfs_scenes.FOLDS else (255, 0, 0)
        Image.fromarray(np.uint8((DISCS[..., None] > 0) * colour)).save(photo)
        fs.write_labels(photo.with_suffix(".png"), DISCS)
    scenes = list(fisfs_scenes.photo_scenes(photos, 4))
    for image, objects in scenes:
        assert np.mean(image.max(axis=2)[objects > 0] > 0.15) > 0.98
    for image, objects in scenes[-fisfs_scenes.COLLAGES :]:
        assert objects.max() > 3 and image[..., 2].max() < 0.5


def test_an_examples_error_is_the_papers_average_error():
    example = fisfs_examples.make_example((as_image(DISCS / 3), DISCS), 0, True, None)
    region = np.digitize(example.evidence.position[:, 1], [40, 170])
    superpixels = foreground_superpixels(as_image(DISCS / 3), DISCS > 0, 3, np.empty((0, 2), int))
    labels = superpixels[0].paint(region + 1, DISCS.shape) * (DISCS > 0)
    expected = fs.evaluate(labels, DISCS, DISCS > 0).average_error
    assert example.error(as_regions(region)) == pytest.approx(expected, abs=1e-3)


def test_a_contests_slopes_match_finite_differences():
    rng = np.random.default_rng(0)
    odds, targets, errors = rng.normal(size=6), rng.random(6), 50 * rng.random(4)
    uses = np.eye(6)[[0, 1, 2, 3]] + np.eye(6)[[4, 4, 5, 5]]

    def loss(odds):
        wins = softmax(uses @ expit(odds) ** 2 / 0.1)
        return np.mean(np.logaddexp(0, odds) - targets * odds) + 0.04 * wins @ errors

    slopes = Contest(None, targets, uses, errors).slopes(odds)
    assert slopes == pytest.approx(approx_fprime(odds, loss), abs=1e-5)


def test_the_objects_folder_is_built_from_coco_files(tmp_path):
    def square(image, corner, side, crowd=0):
        low, high = corner, corner + side - 1
        outline = {"counts": []} if crowd else [[low, low, high, low, high, high, low, high]]
        return {"image_id": image, "area": side**2, "iscrowd": crowd, "segmentation": outline}

    Image.new("RGB", (30, 20), "red").save(tmp_path / "photo.jpg")
    photo = {"width": 30, "height": 20, "coco_url": (tmp_path / "photo.jpg").as_uri()}
    coco = {
        "images": [{"id": 7, **photo}, {"id": 8, **photo}],
        "annotations": [square(7, 5, 4), square(7, 2, 10), square(7, 0, 15, 1), square(8, 0, 9)],
    }
    with zipfile.ZipFile(tmp_path / "coco.zip", "w") as archive:
        archive.writestr("annotations/instances_val2017.json", json.dumps(coco))
        archive.writestr("annotations/captions_val2017.json", "not read")
    (tmp_path / "ids.txt").write_text("7 9")
    options = "--annotations", tmp_path / "coco.zip", "--ids", tmp_path / "ids.txt"
    assert "lack these image ids: [9]" in run(coco_objects.main, tmp_path, *options).output
    built = sorted((tmp_path / "objects").iterdir())
    assert [path.name for path in built] == ["000000000007.jpg", "000000000007.png"]
    assert np.bincount(fs.read_labels(built[1]).ravel()).tolist() == [500, 84, 16]
