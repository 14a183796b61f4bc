import numpy as np


def get_vertex_heights(item):
    """Return the normalized y of each vertex of a curve item."""
    path = item.path()
    return np.array([path.elementAt(index).y for index in range(path.elementCount())])
