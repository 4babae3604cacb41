"""Scenes, and the frames that they render."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core

File: TypeAlias = str | PathLike[str]
Source: TypeAlias = File | Mapping[str, Any]


class Options(TypedDict, total=False):
    """The keyword arguments of every call that takes a scene."""

    set: Mapping[str, Any] | Sequence[str] | None
    size: Sequence[int] | str | None
    samples: int | None
    time: float | None
    frame: int | None
    up: str | None
    animation: str | None
    variant: str | None
    allow_missing: bool
    model_camera: bool
    model_lights: bool
    threads: int | None
    progress: Callable[[float], object] | None


class Frame:
    """A rendered picture, which outlives its scene. frame[NAME] is one of the AOVs that were asked for."""

    def __init__(self, core: _core.Frame) -> None:
        self._core = core

    @property
    def pixels(self) -> NDArray[Any]:
        """What a PNG of it holds: uint8, or uint16 for bit_depth=16, of the shape (height, width, 3 or 4)."""
        return self._core.pixels()

    @property
    def linear(self) -> NDArray[np.float32]:
        """What an EXR of it holds: linear light, not clamped, and multiplied by any alpha."""
        return self._core.linear()

    @property
    def camera(self) -> dict[str, Any]:
        """The intrinsics and the pose in OpenCV's conventions, as `lambent render --json` prints them."""
        return self._core.camera()

    def __getitem__(self, aov: str) -> NDArray[Any]:
        """The AOV, of the shape (height, width) or (height, width, channels). Ids are int32, and the rest float32."""
        aovs = self._core.planes()
        if aov not in aovs:
            raise KeyError(f"{aov!r} is not among this frame's AOVs, {list(aovs)}; ask for it with render(aov=[...])")
        planes = aovs[aov]
        if len(planes) > 1:
            return np.stack(planes, axis=-1)
        return planes[0].astype(np.int32) if aov.endswith("_id") else planes[0]

    def __contains__(self, aov: str) -> bool:
        return aov in self._core.planes()

    def save(self, file: File, *, aov_format: str | None = None, depth_scale: float | None = None) -> None:
        """Writes the files that `lambent render -o FILE` would: the image, in the format of its name, and the AOVs."""
        self._core.save(file, dict(aov_format=aov_format, depth_scale=depth_scale))


class Scene:
    """A scene that stays loaded, so that only what changes is built again. Calls from several threads take turns."""

    def __init__(self, source: Source, **options: Unpack[Options]) -> None:
        """Opens a scene, model or material file, or takes a dict with a scene file's keys.

        Any list of numbers may be an array, which is copied. The options hold for all later calls.
        """
        self._core = _core.Scene(source, options)
        self._core.defaults = {"threads": options.get("threads"), "progress": options.get("progress")}

    def __getitem__(self, path: str) -> Any:
        """The value in effect at a path of --set, which may be a default."""
        return self._core.look_up(path)

    def __setitem__(self, path: str, value: Any) -> None:
        """Changes the value at a path of --set; None removes it. If that fails, the scene stays as it was."""
        self._core.assign({path: value})

    def update(self, values: Mapping[str, Any]) -> None:
        """Changes several values at once, such as positions and triangles that only fit each other."""
        self._core.assign(values)

    def render(
        self,
        *,
        aov: Sequence[str] | None = None,
        region: Sequence[int] | None = None,
        bit_depth: int | None = None,
        aov_format: str | None = None,
        depth_scale: float | None = None,
        **options: Unpack[Options],
    ) -> Frame:
        """Renders a frame. `size` is (width, height), and `region` is (x, y, width, height)."""
        arguments = dict(options, aov=aov, region=region, bit_depth=bit_depth)
        return Frame(self._core.render(dict(arguments, aov_format=aov_format, depth_scale=depth_scale)))

    def animate(
        self, file: File, *, frames: str | None = None, turntable: bool = False, **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Renders frames "A:B", or else all, to one .gif or .webp file, or to a name with {frame}.

        Returns what `lambent render --json` prints.
        """
        if frames is None and not turntable:
            frames = "all"
        return self._core.animate(dict(options, output=file, frames=frames, turntable=turntable or None))

    def probe(self, x: int, y: int, *, sample: int | None = None, **options: Unpack[Options]) -> dict[str, Any]:
        """Explains one pixel, from its rays to its bytes. Returns what `lambent probe --json` prints."""
        return self._core.probe(dict(options, x=x, y=y, sample=sample))


Image: TypeAlias = File | Frame | ArrayLike


def core_image(image: object, bgr: bool = False) -> object:
    """With `bgr`, an array's red and blue change places. A file or a Frame knows its own order."""
    if isinstance(image, Frame):
        return image.pixels
    if bgr and np.ndim(array := np.asarray(image)) == 3 and array.shape[2] in (3, 4):
        return array[..., [2, 1, 0, 3][:array.shape[2]]]
    return image


def core_scene(scene: Scene | Source, options: Options) -> _core.Scene:
    """A scene that is not open yet is opened for this call alone."""
    if not isinstance(scene, Scene):
        scene = Scene(scene, allow_missing=options.get("allow_missing", False), threads=options.get("threads"))
    return scene._core
