"""Loads data sets with the programs that they are written for. scripts/test-readers runs it."""
import contextlib
import itertools
import json
import os
import re
import subprocess
import tempfile
import unittest
from collections import namedtuple
from pathlib import Path

import numpy as np
from PIL import Image
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

# Each model is some boxes, from corner to corner, and has no symmetry.
MODELS = {"stair": [((0, 0, 0), (3, 1, 2)), ((0, 1, 0), (1, 2.5, 1.2))],
          "hook": [((4, 0, 0), (5, 4, 1)), ((5, 3, 0), (7, 4, 1)), ((4, 0, 1), (5, 1, 2.5))]}
SIDES = [(1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (2, 6, 8, 4)]
WIDTH, HEIGHT = 120, 90

# `pose` is 3 x 4, from the world to the camera. `seen` has a row of x, y and a point's id for each observation.
View = namedtuple("View", "name pose lens seen")
Point = namedtuple("Point", "position color error track")


def run(*words):
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, timeout=120)
    if done.returncode != 0:
        raise AssertionError(f"{words} exits {done.returncode}: {done.stderr}")
    return done.stdout + done.stderr


def dataset(line):
    run(os.environ["LAMBENT"], "dataset", *line.split(), "--size", f"{WIDTH}x{HEIGHT}", "--seed", 3)


def colmap(command, output, **options):
    """Runs a command that writes into a new folder, and gives what it has said."""
    Path(output).mkdir()
    words = [f"--{key}={value}" for key, value in options.items()]
    return run(os.environ["COLMAP"], command, f"--output_path={output}", *words)


def alpha_of(path):
    with Image.open(path) as image:
        return np.array(image.getchannel("A"))


def setUpModule():
    unittest.enterModuleContext(contextlib.chdir(unittest.enterModuleContext(tempfile.TemporaryDirectory())))
    Path("paint.mtl").write_text("newmtl paint\nKd 0.1 0.3 0.8\n")
    for name, boxes in MODELS.items():
        lines = ["mtllib paint.mtl", "usemtl paint"]
        for index, box in enumerate(boxes):
            lines += ["v {} {} {}".format(*corner) for corner in itertools.product(*zip(*box))]
            lines += ["f " + " ".join(str(8 * index + corner) for corner in side) for side in SIDES]
        Path(f"{name}.obj").write_text("\n".join(lines) + "\n")


class Coco(unittest.TestCase):
    """With one sample a pixel and no floor, a picture's alpha is the union of its masks."""

    SPLITS = {"train": 12, "val": 8, "test": 4}

    @classmethod
    def setUpClass(cls):
        steps = [{"normalize": 0.6}, {"translate": [0.3, 0, 0.6]}]
        neighbour = {"name": "neighbour", "shape": "mesh", "file": "hook.obj", "transform": steps}
        Path("pair.json").write_text(json.dumps({"camera": {"orbit": {}}, "objects": [neighbour]}))
        dataset("stair.obj hook.obj -o coco --layout coco --scene pair.json --label neighbour --views 12 "
                "--split 3:2:1 --samples 1 --distance 2:4")

    def setUp(self):
        self.sets = {split: COCO(f"coco/annotations/instances_{split}.json") for split in self.SPLITS}

    def test_splits_have_their_shares_and_the_same_categories(self):
        self.assertEqual({split: len(coco.imgs) for split, coco in self.sets.items()}, self.SPLITS)
        for coco in self.sets.values():
            self.assertEqual(coco.cats, self.sets["train"].cats)
            self.assertCountEqual([category["name"] for category in coco.cats.values()], [*MODELS, "neighbour"])
            self.assertEqual(len(coco.anns), len(coco.dataset["annotations"]), "ids repeat")
            self.assertTrue(all(coco.getImgIds(catIds=[category]) for category in coco.cats))

    def test_areas_and_boxes_are_those_of_the_masks(self):
        for coco in self.sets.values():
            for annotation in coco.anns.values():
                runs = coco.annToRLE(annotation)
                self.assertGreater(annotation["area"], 0)
                self.assertEqual(annotation["area"], coco_mask.area(runs))
                self.assertEqual(annotation["bbox"], coco_mask.toBbox(runs).tolist())

    def test_masks_share_out_the_picture(self):
        for split, coco in self.sets.items():
            for number, image in coco.imgs.items():
                masks = sum(coco.annToMask(annotation) for annotation in coco.imgToAnns[number])
                np.testing.assert_array_equal(masks, alpha_of(Path("coco", split, image["file_name"])) // 255)

    def test_the_truth_scores_in_full(self):
        for coco, kind in itertools.product(self.sets.values(), ("bbox", "segm")):
            found = [{"image_id": one["image_id"], "category_id": one["category_id"], "score": 1}
                     | ({"bbox": one["bbox"]} if kind == "bbox" else {"segmentation": coco.annToRLE(one)})
                     for one in coco.anns.values()]
            scores = COCOeval(coco, coco.loadRes(found), kind)
            scores.evaluate()
            scores.accumulate()
            scores.summarize()
            self.assertAlmostEqual(scores.stats[0], 1, msg=kind)


def rotation_of(w, x, y, z):
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def as_colmap_reads(model):
    """The views and the points by their ids, from the text that COLMAP writes of what it has read."""
    folder = Path(tempfile.mkdtemp(dir="."), "text")
    colmap("model_converter", folder, input_path=model, output_type="TXT")
    cameras, images, points = ([line.split() for line in (folder / name).read_text().splitlines() if line[:1] != "#"]
                               for name in ("cameras.txt", "images.txt", "points3D.txt"))
    lenses = {row[0]: np.double(row[4:]) for row in cameras}
    views = {int(row[0]): View(row[9], np.c_[rotation_of(*np.double(row[1:5])), np.double(row[5:8])], lenses[row[8]],
                               np.double(seen).reshape(-1, 3)) for row, seen in zip(images[::2], images[1::2])}
    return views, {int(row[0]): Point(np.double(row[1:4]), np.double(row[4:7]), float(row[7]),
                                      np.int64(row[8:]).reshape(-1, 2).tolist()) for row in points}


class Colmap(unittest.TestCase):
    MODEL, IMAGES = "colmap/hook/sparse/0", "colmap/hook/images"

    @classmethod
    def setUpClass(cls):
        dataset("hook.obj -o colmap --layout colmap --views 12 --samples 4 --distance fit")
        cls.views, cls.points = as_colmap_reads(cls.MODEL)

    def test_all_views_and_many_points_are_read(self):
        self.assertCountEqual([view.name for view in self.views.values()], os.listdir(self.IMAGES))
        self.assertEqual(len(self.views), 12)
        self.assertGreater(len(self.points), 100)

    def test_tracks_and_observations_name_each_other(self):
        tracked = [(number, *entry) for number, point in self.points.items() for entry in point.track]
        observed = [(int(point), number, index) for number, view in self.views.items()
                    for index, point in enumerate(view.seen[:, 2]) if point >= 0]
        self.assertGreaterEqual(len(tracked), len(self.points))
        self.assertEqual(sorted(tracked), sorted(observed))

    def test_every_point_lies_within_every_mask(self):
        positions = np.array([[*point.position, 1] for point in self.points.values()])
        for view in self.views.values():
            with Image.open(f"colmap/hook/masks/{view.name}.png") as image:
                rows, columns = np.nonzero(np.array(image))
            local = positions @ view.pose.T
            x, y = (local[:, :2] / local[:, 2:] * view.lens[:2] + view.lens[2:]).T
            # A sharp corner may reach past the last pixel whose centre it covers.
            away = np.hypot(x[:, None] - columns - 0.5, y[:, None] - rows - 0.5).min(axis=1)
            self.assertGreater(local[:, 2].min(), 0, view.name)
            self.assertLess(away.max(), 2, view.name)
            self.assertGreater(np.mean(away < 0.71), 0.9, view.name)

    def test_the_bundle_adjuster_finds_no_reprojection_error(self):
        report = colmap("bundle_adjuster", "adjusted", input_path=self.MODEL,
                        **{"BundleAdjustment.max_num_iterations": 1})
        self.assertLess(float(re.search(r"Initial cost : (\S+) \[px\]", report)[1]), 0.02)

    def test_the_filter_keeps_most_points(self):
        """It drops each observation that is off, and each point that fewer than two views see."""
        colmap("point_filtering", "kept", input_path=self.MODEL, max_reproj_error=0.1, min_tri_angle=0)
        tracks = {number: point.track for number, point in self.points.items() if len(point.track) > 1}
        self.assertGreater(len(tracks), len(self.points) / 2)
        self.assertTrue(tracks == {number: point.track for number, point in as_colmap_reads("kept")[1].items()})

    def test_points_have_the_colors_that_colmap_finds_in_the_pictures(self):
        colmap("color_extractor", "painted", input_path=self.MODEL, image_path=self.IMAGES)
        errors = [abs(point.color - self.points[number].color).max()
                  for number, point in as_colmap_reads("painted")[1].items() if len(point.track) > 0]
        self.assertLess(np.median(errors), 8)

    def test_the_undistorter_takes_every_picture(self):
        """Dense reconstruction starts with it."""
        colmap("image_undistorter", "dense", input_path=self.MODEL, image_path=self.IMAGES)
        self.assertCountEqual(os.listdir("dense/images"), os.listdir(self.IMAGES))


if __name__ == "__main__":
    unittest.main()
