"""Reads the tensors in models' files, which come from strangers, without running any code."""
