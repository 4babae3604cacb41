"""Animated files and photos, read and written by Pillow."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps, ImageSequence

import lambent

WEDGE = "v 0 0 0\nv 2 0 0\nv 0 1 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


@pytest.fixture
def ball():
    """It moves, and has far more than 256 colours."""
    return {
        "image": {"width": 96, "height": 64, "samples": 4, "encoding": "srgb", "background": "#f4f4f4"},
        "animation": {"frames": 6},
        "camera": {"position": [0, 0, 4]},
        "lights": [{"type": "directional", "to_light": [1, 1, 1], "color": [1, 0.5, 0.2]},
                   {"type": "directional", "to_light": [-1, 0, 1], "color": [0.1, 0.3, 0.9]}],
        "objects": [{"shape": "sphere", "transform": [{"translate": ["= frame / 4 - 0.6", 0, 0]}]}],
    }


def frames_of(file):
    with Image.open(file) as image:
        return [np.asarray(frame.convert("RGBA"), dtype=int) for frame in ImageSequence.Iterator(image)]


def delays_of(file):
    with Image.open(file) as image:
        assert image.info["loop"] == 0
        return [(frame.load(), frame.info["duration"])[1] for frame in ImageSequence.Iterator(image)]


def test_a_webp_holds_every_frame_exactly_with_its_alpha(ball):
    scene = lambent.Scene(ball, set={"image.transparent": True})
    assert scene.animate("a.webp")["files"] == ["a.webp"]
    assert delays_of("a.webp") == [33, 34, 33, 33, 34, 33]
    for number, frame in enumerate(frames_of("a.webp")):
        wanted = scene.render(frame=number).pixels
        assert (frame[..., 3] == wanted[..., 3]).all()
        assert (frame == wanted)[wanted[..., 3] > 0].all()


def test_a_gif_keeps_time_and_a_flat_background(ball):
    scene = lambent.Scene(ball)
    scene.animate("a.gif")
    assert delays_of("a.gif") == [30, 40, 30, 30, 40, 30]
    for number, frame in enumerate(frames_of("a.gif")):
        wanted = scene.render(frame=number).pixels
        error = np.abs(frame[..., :3] - wanted)
        assert not error[(wanted == 0xF4).all(axis=2)].any()
        assert error.mean() < 1


def test_a_gif_has_less_banding_than_a_palette_alone(ball):
    frame = lambent.Scene(ball).render(size=(512, 512), set={"camera.fov_y": 15, "objects.0.transform": []})
    frame.save("a.gif")

    def banding(pixels):
        """The error that is left when 4 x 4 pixels blur into one."""
        return np.abs((pixels[..., :3] - frame.pixels.astype(int)).reshape(128, 4, 128, 4, 3).mean(axis=(1, 3))).mean()

    undithered = np.asarray(Image.fromarray(frame.pixels).quantize(255, kmeans=1).convert("RGB"))
    assert banding(frames_of("a.gif")[0]) < banding(undithered) * 2 / 3


def test_a_transparent_gif_leaves_no_trail(ball):
    scene = lambent.Scene(ball, set={"image.transparent": True})
    scene.animate("a.gif")
    for number, frame in enumerate(frames_of("a.gif")):
        alpha = scene.render(frame=number).pixels[..., 3]
        assert (frame[..., 3] == alpha)[(alpha == 0) | (alpha == 255)].all()


def test_a_fast_gif_keeps_its_length_in_delays_that_browsers_heed(ball):
    lambent.Scene(ball).animate("a.gif", set={"animation.fps": 100})
    assert delays_of("a.gif") == [20, 20, 20]


def test_one_frame_and_an_empty_one_are_files_too(ball):
    frame = lambent.Scene(ball).render(set={"image.transparent": True}, bit_depth=16)
    frame.save("a.webp")
    assert np.abs(frames_of("a.webp")[0] - frame.pixels / 257)[frame.pixels[..., 3] > 257].max() < 0.51
    lambent.Scene(ball).animate("{frame}.gif", frames="0:1")
    assert len(frames_of("0.gif")) == len(frames_of("1.gif")) == 1
    with pytest.warns(UserWarning):
        lambent.Scene(ball).animate("empty.gif", set={"image.transparent": True, "objects": []})
    assert not frames_of("empty.gif")[0][..., 3].any()


def test_what_one_file_cannot_hold_is_refused(ball, program):
    Path("ball.json").write_text(json.dumps(ball))
    render = ("render", "ball.json", "--frames", "all", "-o", "a.webp")
    assert "cannot hold AOVs" in program(*render, "--aov", "depth")
    assert "one size" in program(*render, "--set", "image.width== 8 + frame")
    assert "16383 pixels a side" in program(*render, "--size", "16384x1")
    assert "in all its frames" in program(*render, "--size", "16000x16000")
    assert "an orbit or a position" in program(*render, "--turntable", "--set", 'camera={"type": "model"}')
    assert not Path("a.webp").exists()


def eye_of(camera):
    return np.linalg.inv(camera["world_to_camera"])[:3, 3]


def test_a_turntable_takes_a_fixed_camera_round_what_it_looks_at(ball):
    ball["camera"] = {"position": [1, -4, 3], "look_at": [1, 0, 0], "up": [0, 0, 1]}
    cameras = lambent.Scene(ball).animate("a.gif", turntable=True, frames="2:5")["cameras"]
    assert np.allclose([eye_of(camera) for camera in cameras], [[1, -4, 3], [5, 0, 3], [1, 4, 3], [-3, 0, 3]])
    assert lambent.Scene(ball).animate("a.gif", turntable=True)["frames"] == 6


def test_a_turntable_of_a_model_closes_its_loop_in_four_seconds(program):
    Path("wedge.obj").write_text(WEDGE)
    for _ in range(2):  # the second knows the first one's file for its own
        result = program("render", "wedge.obj", "--turntable", "--size", "16x12", "--samples", 1)
        assert result["files"] == ["wedge.gif"]
    assert sum(delays_of("wedge.gif")) == 4000
    eyes = np.array([eye_of(camera) for camera in result["cameras"]])
    steps = np.linalg.norm(eyes - np.roll(eyes, 1, axis=0), axis=1)
    assert len(steps) == 120 and steps[0] > 0 and np.allclose(steps, steps[0])


def test_a_job_turns_each_model_of_a_folder_in_one_template(program):
    Path("shop/models/deep").mkdir(parents=True)
    Path("shop/models/a.obj").write_text(WEDGE)
    Path("shop/models/deep/b.obj").write_text(WEDGE.replace("v 2 0 0", "v 200 0 0").replace("v 0 1 0", "v 0 100 0")
                                              .replace("v 0 0 3", "v 0 0 300"))
    Path("shop/models/notes.md").write_text("no model")
    studio = {"image": {"width": 24, "height": 16}, "camera": {"position": [0, 1, 2]}, "ambient": 1,
              "materials": {"*": {"diffuse": [1, 0, "= frame / 3"]}}}
    Path("shop/studio.json").write_text(json.dumps(studio))
    job = {"scene": "models", "template": "studio.json", "turntable": True, "frames": "0:3", "output": "{path}.webp"}
    Path("shop/jobs.json").write_text(json.dumps({"jobs": [job]}))
    assert program("batch", "shop/jobs.json")["rendered"] == 2
    frames = frames_of("shop/a.webp")
    assert [frame[..., 2].max() for frame in frames] == [0, 85, 170, 255]
    assert np.array_equal(frames, frames_of("shop/deep/b.webp"))  # each is scaled to a size of 1

    Path("shop").rename("moved")
    assert program("batch", "moved/jobs.json")["skipped"] == 2
    Path("moved/a.webp").unlink()
    command = program("batch", "moved/jobs.json", "--print-commands")["commands"][0]
    subprocess.run(command, shell=True, cwd="/", check=True)
    assert np.array_equal(frames, frames_of("moved/a.webp"))
    Path("moved/studio.json").write_text(json.dumps(studio).replace("frame / 3", "frame / 4"))
    assert program("batch", "moved/jobs.json")["rendered"] == 2


@pytest.mark.parametrize("kind", ["jpg", "png", "webp"])
def test_a_photo_is_turned_upright(kind):
    stored = Image.fromarray(np.random.default_rng(1).integers(0, 256, (8, 16, 3), np.uint8))
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[274] = orientation
        stored.save(f"photo.{kind}", exif=exif, lossless=True, subsampling=0)
        shown = np.asarray(ImageOps.exif_transpose(Image.open(f"photo.{kind}")))
        assert lambent.compare(shown, f"photo.{kind}", tolerance=4 / 255, max_pixels=0)["match"]


def test_a_map_stays_as_stored_and_a_background_does_not(wall):
    stored = Image.fromarray(np.random.default_rng(1).integers(0, 256, (8, 16, 3), np.uint8))
    exif = Image.Exif()
    exif[274] = 3
    stored.save("tagged.png", exif=exif)
    stored.save("stored.png")
    stored.rotate(180).save("upright.png")
    wall["objects"] = [{"name": "wall", "shape": "quad", "size": 2, "material": {}}]

    def pixels(texture, sky):
        files = {"objects.wall.material.diffuse_map": texture, "image.background_map": sky}
        return lambent.Scene(wall).render(set=files).pixels

    assert np.array_equal(pixels("tagged.png", "tagged.png"), pixels("stored.png", "upright.png"))


def test_a_turntable_lights_each_side_alike_and_starts_from_a_variation(program):
    Path("ball.json").write_text(json.dumps({
        "image": {"width": 16, "height": 16}, "camera": {"orbit": {}}, "objects": [{"shape": "sphere"}],
        "lights": [{"type": "directional", "to_light": [1, 1, 1]}]}))
    Path("jobs.json").write_text(json.dumps({"jobs": [{
        "scene": "ball.json", "turntable": True, "frames": "0:3", "vary": {"camera.orbit.azimuth": [0, 90]},
        "output": "{camera.orbit.azimuth}-{frame}.png"}]}))
    assert program("batch", "jobs.json")["rendered"] == 8
    for azimuth in (0, 90):
        wanted = lambent.Scene("ball.json").render(set={"camera.orbit.azimuth": azimuth}).pixels.astype(int)
        for frame in range(4):
            assert np.abs(np.asarray(Image.open(f"{azimuth}-{frame}.png")) - wanted).max() <= 1
    commands = program("batch", "jobs.json", "--print-commands", "--force")["commands"]
    assert all("camera.orbit.azimuth=\"= " in command for command in commands)
