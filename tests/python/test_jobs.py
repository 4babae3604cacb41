from xml.etree import ElementTree

import lambent
import numpy as np
import pytest


def test_each_job_returns_what_its_command_prints(program, cases):
    file, phong = cases / "pixel-blinn.json", cases / "pixel-phong.png"
    scene = lambent.Scene(file)
    assert scene.probe(160, 120, samples=2) == program("probe", file, 160, 120, "--samples", 2)
    assert lambent.compare(scene, phong, tolerance=2 / 255) == program("compare", file, phong, "--tolerance", "2/255")
    assert lambent.diagnose(file, phong) == program("diagnose", file, phong)
    assert lambent.fit(scene, phong, material=["red"], free=["specular", "shininess"]) == program(
        "fit", file, phong, "--material", "red", "--free", "specular,shininess")
    assert scene["materials.red.shininess"] == 24


@pytest.mark.parametrize("level", [np.uint8(153), np.uint16(39321), np.float32(0.6)])
def test_an_array_is_an_image(wall, level):
    image = np.full((20, 30, 3), level)
    assert lambent.compare(wall, image[::-1, ::2])["match"]
    image[:10] = 0
    assert lambent.compare(wall, image)["pixels_over"] == 300
    assert lambent.compare(wall, image, mask=image[..., 0] > 0)["match"]
    assert lambent.compare(image, image)["match"]


@pytest.mark.parametrize("pixel", [[0, 0, 153], [0, 0, 153, 255]])
def test_an_array_may_be_bgr(wall, pixel):
    wall["objects"][0]["material"]["diffuse"] = [1, 0, 0]
    image = np.tile(np.uint8(pixel), (6, 8, 1))
    assert not lambent.compare(wall, image)["match"]
    assert lambent.compare(wall, image, bgr=True)["match"]
    assert lambent.diagnose(wall, image, bgr=True)["match"]
    assert lambent.compare(lambent.Scene(wall).render(), image, bgr=True)["match"]


def test_folders_are_a_suite(wall):
    scene = lambent.Scene(wall)
    for name in "right/a.png", "right/b.png", "mine/a.png":
        scene.render().save(name)
    scene.render(set={"objects.wall.material.diffuse": 0.5}).save("mine/b.png")
    suite = lambent.compare("right", "mine", junit="results.xml")
    assert [(pair["name"], pair["match"]) for pair in suite["pairs"]] == [("a.png", True), ("b.png", False)]
    assert [case.get("name") for case in ElementTree.parse("results.xml").findall(".//failure/..")] == ["b.png"]
    assert lambent.compare("mine")["failed"] == 2


@pytest.mark.parametrize("channel", range(4))
def test_nan_is_never_a_match(wall, channel):
    image = np.tile(np.float32([0.6, 0.6, 0.6, 1]), (20, 30, 1))
    image[2, 3, channel] = np.nan
    result = lambent.compare(wall, image, max_pixels=5)
    assert (result["match"], result["pixels_nan"], result["worst_pixel"]) == (False, 1, [3, 2])
