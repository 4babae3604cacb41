"""Two drivers draw a mipmapped floor through WebGL. `compare` must pass the right pictures and fail the wrong."""

import base64
import html
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

DRIVERS = {
    "llvmpipe": ["--use-angle=gl-egl", "--ignore-gpu-blocklist", "--enable-gpu"],
    "SwiftShader": ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
}
USUAL = {"side": 128, "minFilter": "LINEAR_MIPMAP_LINEAR", "anisotropy": 1, "bias": 0, "srgb": False}
RIGHT = {
    "trilinear": {},
    "nearest-level": {"minFilter": "LINEAR_MIPMAP_NEAREST"},
    "nearest-texel": {"minFilter": "NEAREST_MIPMAP_LINEAR"},
    "odd-size": {"side": 100},
    "anisotropic": {"anisotropy": 8},
    "srgb": {"srgb": True},
}
WRONG = {"biased": {"bias": 1.5}, "no-mipmaps": {"minFilter": "LINEAR"}}
CASES = {name: USUAL | changes for name, changes in (RIGHT | WRONG).items()}


def make_textures(side):
    """Tiles of random colours and slopes, as RGBA."""
    random = np.random.default_rng(side)

    def tiled(values):
        tiles = Image.fromarray(np.round(values * 255).astype(np.uint8))
        return tiles.resize((side, side), Image.Resampling.NEAREST).convert("RGBA")

    normals = np.dstack([random.uniform(-0.4, 0.4, (12, 12, 2)), np.ones((12, 12))])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    return {f"colors-{side}": tiled(random.uniform(0.1, 1, (16, 16, 3))), f"normals-{side}": tiled(normals / 2 + 0.5)}


def scene_for(case):
    def map_of(name):
        return {"file": f"{name}-{case['side']}.png", "filter": "trilinear", "anisotropy": case["anisotropy"],
                "min_filter": "nearest" if case["minFilter"].startswith("NEAREST") else "bilinear"}

    corners = [(x, z) for z in (-23, 1) for x in (-12, 12)]
    return {
        "convention": "opengl",
        "camera": {"position": [0, 1, 0], "look_at": [0, 1 - np.sin(0.3), -np.cos(0.3)], "fov_y": np.degrees(1)},
        "lights": [{"type": "directional", "to_light": [1, 2, 1]}],
        "objects": [{
            "shape": "mesh", "positions": [[x, 0, z] for x, z in corners], "triangles": [0, 2, 1, 1, 2, 3],
            "uvs": [[0.4 * x - 0.3 * z, -0.3 * x - 0.4 * z] for x, z in corners],
            "material": {"diffuse_map": map_of("colors") | {"encoding": "srgb" if case["srgb"] else "linear"},
                         "normal_map": map_of("normals")}}]}


@pytest.fixture(scope="module", params=DRIVERS)
def drawn(request, tmp_path_factory):
    """The folder with each case's scene and picture."""
    folder = tmp_path_factory.mktemp(request.param)
    rows = {}
    for name, image in (make_textures(128) | make_textures(100)).items():
        image.save(folder / f"{name}.png")
        rows[name] = base64.b64encode(image.transpose(Image.Transpose.FLIP_TOP_BOTTOM).tobytes()).decode()
    page = folder / "page.html"
    page.write_text(f"<script>cases = {json.dumps(CASES)}; textures = {json.dumps(rows)}</script>"
                    f'<body><script src="{Path(__file__).with_name("floor.js").as_uri()}"></script>')
    flags = ["--headless", "--disable-background-networking", "--no-first-run", "--disable-component-update",
             "--disable-dev-shm-usage", f"--user-data-dir={folder / 'profile'}"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    browser = subprocess.run(["chromium", *flags, *DRIVERS[request.param], "--dump-dom", page.as_uri()], text=True,
                             capture_output=True, env=dict(os.environ, EGL_PLATFORM="surfaceless"), timeout=240)
    body = browser.stdout.partition("<body>")[2].partition("</body>")[0]
    assert body.startswith("{"), browser.stderr[-1000:]
    result = json.loads(html.unescape(body))
    assert request.param in result["driver"]
    for name, picture in result["pictures"].items():
        (folder / f"{name}.json").write_text(json.dumps(scene_for(CASES[name])))
        (folder / f"{name}.png").write_bytes(base64.b64decode(picture))
    return folder


def verdict(folder, name):
    done = subprocess.run([os.environ["LAMBENT"], "compare", f"{name}.json", f"{name}.png", "--json"], cwd=folder,
                          capture_output=True, text=True)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_picture_matches(drawn, name):
    found = verdict(drawn, name)
    assert found["match"], f"{found['pixels_wrong']} pixels are wrong"
    assert found["pixels_excused"]["mipmaps"] > 0


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_picture_differs(drawn, name):
    assert verdict(drawn, name)["pixels_wrong"] > 500
