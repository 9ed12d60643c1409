"""Scores of classifiers and of heatmaps."""
