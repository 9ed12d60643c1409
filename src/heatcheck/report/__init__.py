"""Tables, figures, claims and pages, built from stored per-image results."""
