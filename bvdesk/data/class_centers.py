"""The component centers of each class pattern. A class is a uniform mixture of isotropic Gaussians."""

import numpy as np

from bvdesk.utils.array_types import Floats

_CURVE_POSITIONS = (np.arange(60) + 0.5) / 60


def _convert_from_polar(radius: Floats | float, angle: Floats) -> Floats:
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=-1)


def _add_reflected_class(centers: Floats) -> Floats:
    return np.stack([centers, -centers])


# (classes, components, 2)
CLASS_CENTERS: dict[str, Floats] = {
    "gaussians": _add_reflected_class(np.array([[-0.16, -0.12]])),
    "three-gaussians": _convert_from_polar(0.26, np.radians([[90.0], [210.0], [330.0]])),
    "moons": _add_reflected_class(_convert_from_polar(0.5, np.pi * _CURVE_POSITIONS) - [0.25, 0.12]),
    "circles": np.stack(
        [_convert_from_polar(radius, 2 * np.pi * _CURVE_POSITIONS) for radius in (0.22, 0.65)]
    ),
    "xor": 0.3 * np.array([[[1.0, 1], [-1, -1]], [[1, -1], [-1, 1]]]),
    "spiral": _add_reflected_class(
        _convert_from_polar(0.8 * np.sqrt(_CURVE_POSITIONS), 1.9 * np.pi * np.sqrt(_CURVE_POSITIONS))
    ),
}
