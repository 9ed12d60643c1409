"""What the trunks share."""

# Keras's 0.99 leaves the moving statistics far behind in runs of a few hundred steps.
MOMENTUM = 0.9


def scaled(channels: int, width: float) -> int:
    """`width` times a channel count. Narrow branches keep two, as one ReLU alone dies too easily."""
    return max(2, round(channels * width))
