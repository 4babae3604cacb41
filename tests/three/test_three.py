"""three.js draws the scenes of scenes.js in Chromium, and Lambent renders what js/lambent-three.js exports of them."""

import base64
import html
import json
import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
DRIVERS = {
    "llvmpipe": ["--use-angle=gl-egl", "--ignore-gpu-blocklist", "--enable-gpu"],
    "SwiftShader": ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
}
EXACT = ["plain", "antialias", "lights", "textures", "materials", "sides", "seeThrough", "instances", "orthographic",
         "agxInFog", "linearOutput", "standard", "posed", "normalMaps", "yDown"]


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    folder = tmp_path_factory.mktemp("npm")
    (folder / "package.json").write_bytes((HERE / "package.json").read_bytes())
    subprocess.run(["npm", "install", "--silent", "--no-audit", "--no-fund"], cwd=folder, check=True)
    return folder / "node_modules/three/build/three.module.js"


@pytest.fixture(scope="module", params=DRIVERS)
def drawn(request, three, tmp_path_factory):
    """The folder with each case's scene and picture, and the cases' warnings."""
    folder = tmp_path_factory.mktemp(request.param)
    page = folder / "page.html"
    page.write_text(f'<script type="importmap">{json.dumps({"imports": {"three": three.as_uri()}})}</script>'
                    f'<script type="module" src="{(HERE / "scenes.js").as_uri()}"></script><body>')
    flags = ["--headless", "--allow-file-access-from-files", "--disable-background-networking", "--no-first-run",
             "--disable-component-update", "--disable-dev-shm-usage", f"--user-data-dir={folder / 'profile'}"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    browser = subprocess.run(["chromium", *flags, *DRIVERS[request.param], "--dump-dom", page.as_uri()], text=True,
                             capture_output=True, env=dict(os.environ, EGL_PLATFORM="surfaceless"), timeout=240)
    body = browser.stdout.partition("<body>")[2].partition("</body>")[0]
    assert body, browser.stderr
    results = json.loads(html.unescape(body))
    for name, result in results.items():
        assert request.param in result["driver"]
        (folder / f"{name}.json").write_text(result["scene"])
        (folder / f"{name}.png").write_bytes(base64.b64decode(result["png"]))
    return folder, {name: result["warnings"] for name, result in results.items()}


def compare(folder, name, *options):
    words = [os.environ["LAMBENT"], "compare", f"{name}.json", f"{name}.png", *options]
    return subprocess.run(words, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("name", EXACT)
def test_the_exported_scene_matches(drawn, name):
    folder, warnings = drawn
    done = compare(folder, name)
    assert (done.returncode, warnings[name]) == (0, []), done.stdout
    assert "warning" not in done.stderr


@pytest.mark.parametrize("change", ["shading.specular_model=blinn", "lights.1.decay=1.9", "image.pixel_center=0.25"])
def test_a_slightly_wrong_scene_does_not(drawn, change):
    assert compare(drawn[0], "plain", "--set", change).returncode == 1


def test_a_shadow_map_needs_slack(drawn):
    folder, warnings = drawn
    assert "--shadow-slack" in warnings["shadows"][0]
    assert compare(folder, "shadows", "--shadow-slack", "0").returncode == 1
    done = compare(folder, "shadows")
    assert done.returncode == 0, done.stdout
    assert compare(folder, "shadows", "--set", "objects.0.casts_shadows=false").returncode == 1


def test_what_cannot_be_carried_is_named(drawn):
    folder, warnings = drawn
    expected = ["AxesHelper is left out", 'MeshToonMaterial "ink" is not supported', "onBeforeCompile", "polygonOffset",
                "is transparent", "viewport"]
    assert len(warnings["losses"]) == len(expected)
    assert [words for words, warning in zip(expected, warnings["losses"]) if words not in warning] == []
    assert compare(folder, "losses").returncode == 1


def test_an_even_environment_and_a_skybox_match(drawn):
    folder, warnings = drawn
    done = compare(folder, "surroundings")
    assert done.returncode == 0, done.stdout
    assert [warning.split()[1] for warning in warnings["surroundings"]] == ["background", "environment"]
