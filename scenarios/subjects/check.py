def check(params, variables, folder):
    scores = variables["scores"]
    assert len(set(scores.flat)) == scores.size, "two participants have one score: were their data mixed up?"
