"""The same movie and the same filter, in one go and in another language."""

import numpy as np
from scipy.signal import convolve2d


def expected(params):
    row, column = np.mgrid[1:49, 1:65]
    sobel = np.array([[1, 0, -1], [2, 0, -2], [1, 0, -1]])
    edges = []
    for number in range(1, 115):
        frame = 20 + 200 * ((row - 10 - number // 4) ** 2 + (column - 4 - number / 2) ** 2 <= 49)
        strength = convolve2d(frame, sobel, "valid") ** 2 + convolve2d(frame, sobel.T, "valid") ** 2
        edges.append(strength > 100000)
    return {"edges": np.stack(edges, axis=2)}
