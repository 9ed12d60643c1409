"""Whether accuracy on a set of images can be believed: leakage, shortcuts, and what a model leans on."""
