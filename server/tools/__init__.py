"""The four tools. Each checks its arguments, reads a corpus, asks for vectors, does its maths and drafts an answer."""
