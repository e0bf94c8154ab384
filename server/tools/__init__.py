"""The four tools. Each opens a corpus, asks for its vectors, does its maths and reports."""
