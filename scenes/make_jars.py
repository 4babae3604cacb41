"""Writes jars.glb beside this file: three porcelain jars with maps for colour, metal, roughness and normals."""
import json
import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

REPEATS = 6  # of the image around a jar
PROFILE = [(0, 0), (.22, 0), (.3, 0), (.31, .04), (.28, .09), (.38, .26), (.49, .52), (.53, .78), (.47, .99),
           (.33, 1.11), (.23, 1.15), (.22, 1.22), (.28, 1.23), (.28, 1.27), (.2, 1.35), (.06, 1.39), (.04, 1.42),
           (.09, 1.48), (.05, 1.54), (0, 1.55)]


def unit(vectors: Floats) -> Floats:
    return np.array(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def smooth_profile(count: int) -> Floats:
    """Radius and height at even steps of length."""
    points = np.array(PROFILE, float)
    for _ in range(4):  # Chaikin's corner cutting
        cuts = np.stack([.75 * points[:-1] + .25 * points[1:], .25 * points[:-1] + .75 * points[1:]], 1)
        points = np.concatenate([points[:1], cuts.reshape(-1, 2), points[-1:]])
    lengths = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(points, axis=0).T))])
    return np.stack([np.interp(np.linspace(0, lengths[-1], count), lengths, column) for column in points.T], 1)


def turned(rings: int = 110, spokes: int = 60) -> list[NDArray[Any]]:
    """Positions, normals, uvs and triangles."""
    profile = smooth_profile(rings)
    along = np.gradient(profile, axis=0)
    turns, heights = np.meshgrid(np.linspace(0, 1, spokes + 1), np.linspace(1, 0, rings))

    def spun(radius: Floats, height: Floats) -> Floats:
        angle, radius = 2 * np.pi * turns, radius[:, None]
        return np.stack([radius * np.sin(angle), height[:, None] + 0 * angle, radius * np.cos(angle)], 2)

    normals = spun(along[:, 1], -along[:, 0])
    corners = (np.arange(rings - 1)[:, None] * (spokes + 1) + np.arange(spokes)).reshape(-1, 1)
    triangles = corners + [0, 1, spokes + 2, 0, spokes + 2, spokes + 1]
    columns = [spun(*profile.T), unit(normals), np.stack([turns * REPEATS, heights], 2)]
    attributes = [column.reshape(-1, column.shape[2]).astype("f4") for column in columns]
    return [*attributes, triangles.reshape(-1, 1).astype("u2")]


def maps(width: int = 256, height: int = 1280) -> list[Floats]:
    """Base colour, metallic-roughness and normals. x and y are in widths of the image, with y up the jar."""
    x, y = np.meshgrid((np.arange(width) + .5) / width, (height - .5 - np.arange(height)) / width)

    def inside(distance: Floats) -> Floats:
        return np.clip(.5 - distance * width / 1.5, 0, 1)

    def band(low: float, high: float) -> Floats:
        return inside(np.maximum(low - y, y - high))

    def flower(across: float, up: float, size: float, petals: int) -> Floats:
        dx, dy = (x - across + .5) % 1 - .5, y - up
        radius, angle = np.hypot(dx, dy) / size, np.arctan2(dx, dy) * petals / 2
        outer, inner = radius - .72 - .28 * abs(np.cos(angle)), radius - .38 - .22 * abs(np.sin(angle))
        shade = inside(outer * size) * (1 - .55 * inside(outer * size + .016) * (1.3 - radius))
        heart = inside(inner * size) * np.clip(2.6 * radius, 0, 1)
        return np.array(np.maximum(shade * (1 - inside(inner * size - .012)), heart))

    hearts = [(.25, 2.48, .24, 8), (.75, 1.92, .21, 6), (.75, 2.66, .1, 5), (.25, 1.76, .09, 5)]
    vine = inside(abs(y - 2.2 + .17 * np.sin(2 * np.pi * x)) - .011)
    leaves = inside((abs(y - 2.2 + .17 * np.sin(2 * np.pi * x)) - .065 * np.sin(16 * np.pi * x + 14 * y)) + .015)
    scales = np.hypot((4 * x + .5 * np.floor(y * 8)) % 1 - .5, (y * 8 % 1) / 2)
    blue = np.maximum.reduce([vine, leaves, *(flower(*heart) for heart in hearts), band(.8, 1.5), band(3.95, 4.5),
                              band(2.95, 3.45) * (.6 + .4 * np.cos(38 * scales))])
    petal = y - 1.05 - .36 * abs(np.sin(3 * np.pi * x)) ** .6
    studs = [inside(np.hypot(x - across, y - up) - .16 * size) for across, up, size, _ in hearts]
    gold = np.maximum.reduce([*studs, inside(abs(petal) - .018), band(-1, .82), band(1.5, 1.56), band(2.9, 2.96),
                              band(3.44, 3.5), band(3.72, 3.98), band(4.48, 9)])
    glaze = np.array([.95, .95, .93]) + blue[..., None] * np.array([-.88, -.77, -.38])
    colour = glaze + gold[..., None] * (np.array([1, .8, .42]) - glaze)
    relief = gold + 2 * band(.82, 1.5) * np.clip(-8 * petal, 0, 1) * abs(np.sin(3 * np.pi * x))
    slopes = [np.roll(relief, 1, 1) - np.roll(relief, -1, 1), np.roll(relief, -1, 0) - np.roll(relief, 1, 0)]
    normals = unit(np.stack([*slopes, 1.5 + 0 * x], 2))
    return [colour, np.stack([1 + 0 * x, .12 + .18 * gold, gold], 2), .5 + .5 * normals]


def png(image: Floats) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    rows = b"".join(b"\0" + row.tobytes() for row in np.round(255 * image.clip(0, 1)).astype("u1"))
    header = struct.pack(">IIBBBBB", image.shape[1], image.shape[0], 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + zlib.compress(rows, 9)) + chunk(b"IEND")


def glb() -> bytes:
    arrays = turned()
    data, views = b"", []
    for part in [array.tobytes() for array in arrays] + [png(image) for image in maps()]:
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(part)})
        data += part + bytes(-len(part) % 4)
    accessors = [{"bufferView": k, "componentType": 5126 if k < 3 else 5123, "count": len(array),
                  "min": array.min(0).tolist(), "max": array.max(0).tolist(),
                  "type": ["SCALAR", "VEC2", "VEC3"][array.shape[1] - 1]} for k, array in enumerate(arrays)]
    places = [([0, 0, 0], [1, 1, 1]), ([-.95, 0, .55], [.72, .5, .72]), ([.75, 0, -.62], [.58, .78, .58])]
    text = json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0, 1, 2]}],
        "nodes": [{"mesh": 0, "translation": place, "scale": scale} for place, scale in places],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2},
                                    "indices": 3, "material": 0}]}],
        "materials": [{"name": "porcelain", "normalTexture": {"index": 2}, "pbrMetallicRoughness": {
            "baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 1}}}],
        "samplers": [{"minFilter": 9987, "wrapT": 33071}],
        "textures": [{"source": k, "sampler": 0} for k in range(3)],
        "images": [{"bufferView": 4 + k, "mimeType": "image/png"} for k in range(3)],
        "accessors": accessors, "bufferViews": views, "buffers": [{"byteLength": len(data)}]}).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


if __name__ == "__main__":
    Path(__file__).with_name("jars.glb").write_bytes(glb())
