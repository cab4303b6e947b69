def expected(params):
    return {"square": float(params["n"] ** 2)}
