"""Holding a rasterizer's image against a scene."""

from collections.abc import Mapping
from os import PathLike
from os.path import isdir
from typing import Any, Unpack

from . import _core
from ._scene import File, Image, Options, Scene, Source, core_image, core_scene


def compare(
    reference: Scene | Source | Image,
    image: Image | None = None,
    *,
    bgr: bool = False,
    tolerance: float | None = None,
    max_pixels: int | None = None,
    shift: float | None = None,
    shadow_slack: float | None = None,
    mask: Image | None = None,
    report: File | None = None,
    junit: File | None = None,
    diff: File | None = None,
    encoding: str | float | None = None,
    aov: str | None = None,
    depth_scale: float | None = None,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """Measures how an image differs from a scene or another image. Returns what `lambent compare --json` prints.

    An image is a path, a Frame, or an array of uint8, uint16 or linear floats with its top row first. With `bgr`,
    arrays are BGR or BGRA. Two folders, or one that holds scenes beside their pictures, are compared as a suite.
    """
    if image is None:
        if not isinstance(reference, (str, PathLike)) or not isdir(reference):
            raise TypeError("compare needs an image, unless the reference is a folder")
        image = reference
    core = core_scene(reference, options) if isinstance(reference, (Scene, Mapping)) else core_image(reference, bgr)
    arguments = dict(options, tolerance=tolerance, max_pixels=max_pixels, mask=core_image(mask), report=report)
    arguments.update(shift=shift, shadow_slack=shadow_slack)
    arguments.update(junit=junit, diff=diff, encoding=encoding, aov=aov, depth_scale=depth_scale)
    return _core.compare(core, core_image(image, bgr), arguments)


def diagnose(
    scene: Scene | Source,
    image: Image,
    *,
    bgr: bool = False,
    tolerance: float | None = None,
    max_pixels: int | None = None,
    shift: float | None = None,
    shadow_slack: float | None = None,
    mask: Image | None = None,
    report: File | None = None,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """Names the mistakes in a rasterizer's image of the scene. Returns what `lambent diagnose --json` prints."""
    arguments = dict(options, tolerance=tolerance, max_pixels=max_pixels, mask=core_image(mask), report=report)
    arguments.update(shift=shift, shadow_slack=shadow_slack)
    return _core.diagnose(core_scene(scene, options), core_image(image, bgr), arguments)
