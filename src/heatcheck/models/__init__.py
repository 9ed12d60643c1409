"""The classifier interface, architectures, pretrained weights and training."""
