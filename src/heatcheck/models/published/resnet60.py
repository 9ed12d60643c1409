"""The "ResNet60" of Guha et al. 2024: ResNet-50 v1 with a sixth stage.

Layers are named `stem_conv` and `stage<2-6>_block<n>_<conv1|bn1|relu1|...|shortcut_conv|add|out>`.
"""

from keras import KerasTensor, initializers, layers

from heatcheck.models.published.common import MOMENTUM, scaled

_BLOCKS = {2: 3, 3: 4, 4: 6, 5: 3, 6: 3}


def _bottleneck(
    x: KerasTensor, channels: int, stride: int, name: str, *, project: bool, start: str, gain: float
) -> KerasTensor:
    """`start` initialises the kernels, and the residual branch begins at `gain` times its usual size."""

    def unit(
        x: KerasTensor, part: str, filters: int, kernel: int, step: int, gamma: float = 1
    ) -> KerasTensor:
        conv, norm = (f"{name}_{part.format(kind)}" for kind in ("conv", "bn"))
        x = layers.Conv2D(filters, kernel, step, padding="same", kernel_initializer=start, name=conv)(x)
        scale = initializers.Constant(gamma)
        return layers.BatchNormalization(momentum=MOMENTUM, gamma_initializer=scale, name=norm)(x)

    y = layers.Activation("relu", name=f"{name}_relu1")(unit(x, "{}1", channels, 1, stride))
    y = layers.Activation("relu", name=f"{name}_relu2")(unit(y, "{}2", channels, 3, 1))
    y = unit(y, "{}3", 4 * channels, 1, 1, gain)
    shortcut = unit(x, "shortcut_{}", 4 * channels, 1, stride) if project else x
    return layers.Activation("relu", name=f"{name}_out")(layers.Add(name=f"{name}_add")([shortcut, y]))


def _stage(x: KerasTensor, stage: int, width: float, start: str, gain: float) -> KerasTensor:
    channels = scaled(16 * 2**stage, width)
    for block in range(1, _BLOCKS[stage] + 1):
        stride, name = 2 if block == 1 and stage > 2 else 1, f"stage{stage}_block{block}"
        x = _bottleneck(x, channels, stride, name, project=block == 1, start=start, gain=gain)
    return x


def resnet60(pixels: KerasTensor, width: float = 1.0) -> KerasTensor:
    """As published: biased convolutions, Glorot's initialisation, and a 4 x 4 x 4096 map from 224 pixels."""
    x = layers.ZeroPadding2D(3, name="stem_pad")(pixels)
    x = layers.Conv2D(scaled(64, width), 7, 2, name="stem_conv")(x)
    x = layers.BatchNormalization(momentum=MOMENTUM, name="stem_bn")(x)
    x = layers.MaxPooling2D(3, 2, name="stem_pool")(layers.Activation("relu", name="stem_relu")(x))
    for stage in _BLOCKS:
        x = _stage(x, stage, width, "glorot_uniform", 1.0)
    return x


def extra_stage(x: KerasTensor, width: float = 1.0) -> KerasTensor:
    """The sixth stage alone, to follow a pretrained ResNet-50.

    It starts close to one random projection that keeps the size of the features, with or without batch
    statistics. The residual branches are faint, not zero, so they learn even if normalisation is frozen.
    """
    return _stage(x, 6, width, "he_uniform", 0.1)
