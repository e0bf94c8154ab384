"""A corpus in, vectors out: the choice of model, windows, the shortlist and background jobs."""
