"""The four jobs on tables of any size, in level memory, for callers who have no deadline.

A job goes through its tables twice. The survey counts the items and draws a sample. The second pass embeds each chunk,
keeps what that gave in a checkpoint, and writes the rows out in order.
"""
