import numpy as np


def expected(params):
    """In closed form."""
    sizes = np.arange(1, params["count"] + 1)
    return {"largest": [2 + 2 * np.cos(np.pi / (sizes + 1))]}
