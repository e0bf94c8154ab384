"""Match two lists by meaning and spelling together: candidates first, then a choice among them."""
