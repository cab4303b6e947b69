import numpy as np


def expected(params):
    if "entries" in params:
        return {"x": np.arange(1.0, params["entries"] + 1)}
    return {"n": float(params["n"]), "x": np.full(16, float(params["n"]) ** 2)}
