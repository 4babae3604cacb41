import json
import shutil
import subprocess
import sys
from pathlib import Path

import lambent
import numpy as np
import pytest


def ppm_pixels(file, like):
    return np.frombuffer(Path(file).read_bytes()[-like.size:], np.uint8).reshape(like.shape)


def test_a_model_has_the_files_of_the_command_line(program):
    Path("m.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n")
    scene = lambent.Scene(Path("m.obj"), set=["image.transparent=true"])
    frame = scene.render(size=(64, 48), samples=4, aov=["depth"])
    for kind in "png", "exr":
        program("render", "m.obj", "-o", f"a.{kind}", "--size", "64x48", "--samples", 4, "--aov", "depth",
                "--set", "image.transparent=true")
        frame.save(f"b.{kind}")
    for name in "png", "exr", "depth.exr":
        assert Path(f"a.{name}").read_bytes() == Path(f"b.{name}").read_bytes()
    frame.save("b.ppm")
    opaque = scene.render(size=(64, 48), samples=4, set={"image.transparent": False}).pixels
    assert np.abs(ppm_pixels("b.ppm", opaque) - opaque.astype(int)).max() <= 1
    assert lambent.compare(scene, frame.linear, samples=4, tolerance=1e-6, max_pixels=0, shift=0)["match"]


@pytest.mark.parametrize("dtype", ["float32", ">f8", "int16", "float16"])
def test_arrays_have_the_pixels_of_lists_in_a_file(program, wall, dtype):
    random = np.random.default_rng(1)
    arrays = {"positions": random.integers(-2, 3, (9, 3)), "triangles": np.arange(9).reshape(3, 3),
              "uvs": random.integers(0, 2, (9, 2)), "colors": random.integers(0, 2, (9, 3))}
    wall["image"] = {"width": 40, "height": 30}
    wall["objects"][0] |= {key: array.ravel().tolist() for key, array in arrays.items()}
    Path("flat.json").write_text(json.dumps(wall))
    program("render", "flat.json", "-o", "a.ppm")
    wall["objects"][0] |= {key: np.asfortranarray(array.astype(dtype)) for key, array in arrays.items()}
    pixels = lambent.Scene(wall).render().pixels
    assert pixels.any() and (pixels == ppm_pixels("a.ppm", pixels)).all()


def test_a_frame_holds_what_paper_says_and_outlives_its_scene(wall):
    wall["lights"][0]["intensity"] = np.float32(2)
    frame = lambent.Scene(wall).render(aov=["depth", "normal", "object_id"])
    assert frame.pixels.dtype == np.uint8 and frame.pixels.shape == (6, 8, 3) and (frame.pixels == 255).all()
    assert frame.linear.dtype == np.float32 and np.allclose(frame.linear, 1.2)
    assert frame["depth"].shape == (6, 8) and np.allclose(frame["depth"], 5)
    assert np.allclose(frame["normal"], np.tile([0, 0, 1], (6, 8, 1)))
    assert frame["object_id"].dtype == np.int32
    with pytest.raises(KeyError, match="aov="):
        frame["uv"]


@pytest.mark.parametrize("white", [np.uint8(255), np.uint16(65535), np.float64(1)])
def test_a_map_has_its_top_row_first_and_is_copied(wall, white):
    texture = np.array([[white], [0]], white.dtype)
    material = {"diffuse_map": {"pixels": texture, "filter": "nearest"}}
    wall["objects"] = [{"shape": "quad", "size": 9, "material": material}]
    scene = lambent.Scene(wall)
    texture[:] = 0
    assert scene.render().pixels[:, 0, 0].tolist() == [153, 153, 153, 0, 0, 0]


def test_paths_give_the_values_in_effect(wall):
    wall["materials"] = {"gold": "library:gold"}
    wall["objects"].append({"name": "ball", "shape": "sphere", "material": "gold",
                            "transform": [{"rotate_y": "= 2*3"}]})
    scene = lambent.Scene(wall)
    assert scene["camera.fov_y"] == 45 and scene["shading.shadows"] is True and scene["image.encoding"] == "linear"
    assert scene["objects.ball.radius"] == 1 and scene["objects.1.transform.0.rotate_y"] == 6
    assert scene["objects.wall.material.ambient"] == [1, 1, 1] and scene["lights.sun.to_light.1"] == 0.8
    assert scene["materials.gold.diffuse"] == scene["materials.gold"]["diffuse"] == [0.55, 0.33, 0.05]
    assert type(scene["image.samples"]) is int and scene["objects.wall.triangles"].dtype == np.int64
    for i in range(300):
        scene[f"ambient.{i % 2}"] = i
    assert scene["ambient"] == [298, 299, 0]
    with pytest.raises(lambent.InputError, match="did you mean fov_y"):
        scene["camera.fovy"]


def test_a_model_that_crashes_assimp_is_an_error(tmp_path):
    (tmp_path / "endless.dae").write_text(
        '<COLLADA version="1.4.1"><library_visual_scenes><visual_scene id="w">'
        '<node id="n"><instance_node url="#n"/></node></visual_scene></library_visual_scenes>'
        '<scene><instance_visual_scene url="#w"/></scene></COLLADA>')
    with pytest.raises(lambent.InputError, match="endless.dae.*Assimp crashed"):
        lambent.Scene(tmp_path / "endless.dae").render()


def nested_in_itself():
    loop = []
    loop.append(loop)
    return loop


@pytest.mark.parametrize("path, value", [
    ("objects.wall.positions", np.zeros((3, 2))), ("objects.wall.positions", np.zeros((0, 3))),
    ("objects.wall.positions", np.full((3, 3), np.nan)), ("objects.wall.positions", np.zeros((3, 3), complex)),
    ("objects.wall.positions", np.broadcast_to(0.0, (10**11, 3))), ("objects.wall.positions", np.zeros(10)),
    ("objects.wall.triangles", np.array([[0, 1, 3]])), ("objects.wall.triangles", np.array([[0, 1, -1]])),
    ("objects.wall.triangles", [0, 1, 1.5]), ("objects.wall.colors", np.full((3, 3), 255, np.uint8)),
    ("objects.wall.colors", np.ones((3, 4))), ("objects.wall.normals", np.ones((2, 3))),
    ("objects.wall.material.diffuse_map.pixels", np.ones((2, 2, 5))), ("objects.wall.uvs", []),
    ("objects.wall.material.diffuse_map.pixels", np.full((2, 2), 255)), ("objects.wall.colors", []),
    ("objects.wall.material.diffuse_map.pixels", np.zeros((0, 2))), ("camera.position", [0, np.inf, 1]),
    ("camera.fov_y", 10**400), ("camera.fov_y", object()), ("camera", {1: 2}), ("ambient", nested_in_itself()),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_value_names_its_path_and_changes_nothing(wall, path, value):
    scene = lambent.Scene(wall)
    with pytest.raises(lambent.InputError, match=path):
        scene[path] = value
    assert (scene.render().pixels == 153).all()


def test_update_changes_values_together(wall):
    scene = lambent.Scene(wall)
    corners = [[-9, -9, 1], [9, -9, 1], [9, 9, 1], [-9, 9, 1]]
    scene.update({"objects.wall.triangles": [0, 1, 2, 0, 2, 3], "objects.wall.positions": corners})
    assert np.allclose(scene.render(aov="depth")["depth"], 4)


def test_errors_and_warnings_are_the_command_lines(program, wall):
    Path("bad.json").write_text('{"camera": {"positon": [0, 0, 1]}}')
    with pytest.raises(ValueError) as caught:
        lambent.Scene("bad.json")
    assert str(caught.value) == program("render", "bad.json")
    with pytest.warns(UserWarning, match="the scene has no light") as warned:
        lambent.Scene(wall | {"lights": []}).render()
    assert warned[0].filename == __file__
    with pytest.raises(TypeError, match="did you mean samples"):
        lambent.Scene(wall).render(sampels=2)
    with pytest.raises(OSError, match="cannot write"):
        lambent.Scene(wall).render().save("bad.json/a.png")


def test_a_scene_needs_neither_its_files_nor_its_folder_again(cases, monkeypatch):
    shutil.copytree(cases, "copy")
    scene = lambent.Scene("copy/texture-bilinear.json")
    shutil.rmtree("copy")
    monkeypatch.chdir("/")
    assert lambent.compare(scene, cases / "texture-bilinear.png")["match"]


def test_arrays_never_load_the_image_library():
    subprocess.run([sys.executable, "-c", """
import lambent, numpy as np
scene = lambent.Scene("library:gold", set={"materials.gold.diffuse_map.pixels": np.ones((2, 2))}, size=(32, 32))
pixels = scene.render(aov=["depth"]).pixels
assert lambent.compare(scene, pixels)["match"] and lambent.fit(scene, pixels, material="gold")
assert "OpenImageIO" not in open("/proc/self/maps").read()"""], check=True)


def test_render_takes_the_options_that_save_does(wall, tmp_path):
    scene = lambent.Scene(wall)
    scene.render(aov="depth", aov_format="png", depth_scale=0.01).save(tmp_path / "a.png")
    scene.render(aov="depth").save(tmp_path / "b.png", aov_format="png", depth_scale=0.01)
    assert (tmp_path / "a.depth.png").read_bytes() == (tmp_path / "b.depth.png").read_bytes()
