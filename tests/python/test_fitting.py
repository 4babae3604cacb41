from pathlib import Path
from typing import Any

import lambent
import numpy as np
import pytest


def test_views_may_be_arrays(wall: dict[str, Any]) -> None:
    """The wall shows 0.6 of its diffuse colour from anywhere, so 51 levels stand for a third."""
    image = np.full((12, 16, 3), 51, np.uint8)
    spoiled = image.copy()
    spoiled[:8] = 255
    pose = np.eye(4)
    pose[2, 3] = 5
    views = [{"image": image, "transform_matrix": pose, "camera_angle_x": 0.8},
             {"image": spoiled, "mask": spoiled[..., 0] < 255, "transform_matrix": pose, "fl_x": 20}]
    result = lambent.fit(wall, views=views, free=["objects.wall.material.diffuse"])
    assert result["reproduces"]
    assert result["pixels"] == 16 * 16
    assert result["values"]["objects.0.material.diffuse"] == pytest.approx([1 / 3] * 3, abs=0.002)
    assert "image" in views[0]


def test_a_poor_fit_warns(wall: dict[str, Any]) -> None:
    image = np.full((32, 32, 3), 51, np.uint8)
    image[:, 16:] = 200
    with pytest.warns(UserWarning, match="does not reproduce"):
        result = lambent.fit(wall, image, free="diffuse")
    assert not result["reproduces"]
    assert result["rmse_after"] <= result["rmse_before"]


def test_a_fit_says_whether_it_saved(wall: dict[str, Any], tmp_path: Path) -> None:
    image = np.full((32, 32, 3), 51, np.uint8)
    assert lambent.fit(wall, image, free="diffuse", output=tmp_path / "wall.json")["saved"]
    with pytest.warns(UserWarning, match="not saved"):
        assert not lambent.fit(wall, image, free="diffuse", save=True, force=True)["saved"]
