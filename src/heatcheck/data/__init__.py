"""Images, manifests, sources, splits and preprocessing. Nothing here imports Keras."""
