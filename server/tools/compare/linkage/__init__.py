"""Whether two items are the same thing: one model, for matching two lists and for the repeats in one."""
