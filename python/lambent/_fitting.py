"""Finding a scene's values from pictures."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Unpack

from . import _core
from ._scene import File, Image, Options, Scene, Source, core_image, core_scene


def fit(
    scene: Scene | Source,
    image: Image | None = None,
    *,
    views: File | Sequence[Mapping[str, Any]] | None = None,
    material: Sequence[str] | None = None,
    free: Sequence[str] | None = None,
    mask: Image | None = None,
    output: File | None = None,
    save: bool = False,
    force: bool = False,
    report: File | None = None,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """Finds the values with which the scene looks like the image, and leaves the scene as it is.

    In place of one image, `views` is a transforms.json, or a list of its frames. In such a list each frame has its own
    intrinsics, and may have an "image" and a "mask" in place of "file_path" and "mask_path". With neither, Phong
    values imitate the scene's glTF model.

    Returns what `lambent fit --json` prints. With `save` or `output` it also has "saved", which is False, with a
    warning, if any value was kept back.
    """
    arguments: dict[str, object] = dict(options, views=views, material=material, free=free, mask=core_image(mask),
                                        output=output, save=save, force=force, report=report)
    pictures = []
    if views is not None and not isinstance(views, str | PathLike):
        frames = [dict(view) for view in views]
        pictures = [(core_image(frame.pop("image", None)), core_image(frame.pop("mask", None))) for frame in frames]
        arguments["views"] = {"frames": frames}
    return _core.fit(core_scene(scene, options), core_image(image), pictures, arguments)
