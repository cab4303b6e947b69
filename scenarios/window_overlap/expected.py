"""Windows 1..i and 1..j share min(i, j) places, so the check needs no second multiplication."""

import numpy as np


def expected(params):
    index = np.arange(1, params["n"] + 1)
    return {"overlap": np.minimum.outer(index, index)}
