"""What users write today: `python plain_keras.py SETTINGS.json FOLDER`. It prints test accuracy."""

import json
import sys
from pathlib import Path

import keras
from keras import layers

settings, folder = json.loads(Path(sys.argv[1]).read_text()), sys.argv[2]
size, trunk, head, training = (
    settings["input"]["size"],
    settings["trunk"],
    settings["head"],
    settings["training"],
)
keras.utils.set_random_seed(0)
train, validation, test = (
    keras.utils.image_dataset_from_directory(
        f"{folder}/{split}",
        image_size=(size, size),
        batch_size=training["batch_size"],
        color_mode="grayscale" if trunk["architecture"] == "cnn" else "rgb",
    )
    for split in ("train", "val", "test")
)

if trunk["architecture"] == "cnn":
    stack = [layers.Rescaling(1 / 127.5, -1)]
    for filters in trunk["filters"]:
        stack += [layers.Conv2D(filters, 3, padding="same", activation="relu"), layers.MaxPooling2D()]
    stack.append(layers.Flatten())
else:
    import keras_hub

    backbone = keras_hub.models.Backbone.from_preset("hf://timm/resnet50.a1_in1k")
    backbone.trainable = trunk["tune"] == "all"
    normalise = layers.Normalization(mean=[0.485, 0.456, 0.406], variance=[0.229**2, 0.224**2, 0.225**2])
    stack = [layers.Rescaling(1 / 255), normalise, backbone, layers.GlobalAveragePooling2D()]
stack += [layers.Dense(units, "relu") for units in head["dense"]]
model = keras.Sequential(
    [keras.Input(train.element_spec[0].shape[1:]), *stack, layers.Dense(len(train.class_names), "softmax")]
)

model.compile(
    keras.optimizers.Adam(training["learning_rate"]), "sparse_categorical_crossentropy", metrics=["accuracy"]
)
best = keras.callbacks.EarlyStopping(patience=training["epochs"], restore_best_weights=True)
model.fit(train, validation_data=validation, epochs=training["epochs"], callbacks=[best], verbose=0)
model.save("plain.keras")
print(model.evaluate(test, verbose=0)[1])
