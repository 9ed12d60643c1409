"""Intervals and paired tests over groups of images."""
