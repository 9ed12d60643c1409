title: ResNet60 and six explainers on cropped ovarian tumours
citation: >-
  Guha et al., "Explainable AI for Interpretation of Ovarian Tumor Classification Using Custom ResNet60", an earlier
  version of Diagnostics 14(14):1567, 2024, doi:10.3390/diagnostics14141567
seed: 42
threads: 4

data:
  tumours:
    source: ovarian_ct
    stand_ins: [mmotu, busi]
    classes: [benign, malignant]
    split: {folds: 5, validation: 0.15}
  # The same images, with one patient's slices on both sides of the split.
  slices:
    source: ovarian_ct
    classes: [benign, malignant]
    split: {folds: 5, validation: 0.15, unit: image}

models:
  resnet60: &resnet60
    title: ResNet60
    data: tumours
    input: {size: 224, crop: {margin: 0.15}}
    trunk: {architecture: resnet60}
    head: {pooling: average_2x2, dense: [256, 128]}
    training:
      epochs: 200
      steps: 10
      batch_size: 8
      learning_rate: 0.001
      patience: null
      keep: last
      augmentation: {shear: 0.2, zoom: 0.2, flip: true}
  googlenet: &rival {<<: *resnet60, title: GoogLeNet, trunk: {architecture: googlenet}, head: {}}
  inception: {<<: *rival, title: Inception-v4, trunk: {architecture: inception_v4}}
  vgg16: {<<: *rival, title: VGG16, trunk: {architecture: vgg16, pretrained: false}}
  vgg19: {<<: *rival, title: VGG19, trunk: {architecture: vgg19, pretrained: false}}
  resnet50: {<<: *rival, title: ResNet-50, trunk: {architecture: resnet50, pretrained: false}}
  efficientnet: {<<: *rival, title: EfficientNetB0, trunk: {architecture: efficientnet_b0, pretrained: false}}
  leaky: {<<: *resnet60, title: "ResNet60, split by image", data: slices}

heatmaps:
  models: [resnet60]
  methods:
    lime: {samples: 1000}
    saliency: {}
    occlusion: {patch: 5, stride: 1, baseline: 0}
    gradcam: {layer: stage6_block3_out}
    deep_shap: {method: deeplift, title: Deep SHAP, baseline: {training: 100}}
    smoothgrad: {}
  images: 100

report: {models: [resnet60]}

tables:
  table1_2_data: {kind: dataset, caption: "Tables 1 and 2. Images by class. The splits are the first fold's."}
  table3_outcomes:
    kind: outcomes
    caption: >-
      Table 3. Training accuracy and loss in the last epoch, as a mean over folds, and test scores pooled over the folds.
      Always answering "benign" scores the majority class's share.
  boundary:
    kind: heatmaps
    metrics: [density_inside, density_boundary, density_outside]
    regions: [lesion]
    caption: &boundary >-
      Section 5.8. Positive evidence per unit area inside the tumour, within 4% of the side of its edge, and further
      out. 1 is the image's mean.
  faithfulness: {kind: heatmaps, metrics: [deletion, insertion, iou, empty, seconds], regions: [lesion], caption: "The six methods beside the controls."}

figures:
  figure5_8_crops: {kind: inputs, models: [resnet60], split: train, caption: "Figures 5 to 8. Benign and malignant tumours, their outlines, and the crops."}
  figure9_shap_smoothgrad: &panel
    kind: heatmap_panel
    models: [resnet60]
    methods: [deep_shap, smoothgrad]
    images: 2
    caption: "Figure 9. Deep SHAP and SmoothGrad on a random test image of each class. The blue outline is the tumour."
  figure10_lime: {<<: *panel, methods: [lime], caption: "Figure 10. LIME."}
  figure11_saliency: {<<: *panel, methods: [saliency], caption: "Figure 11. Saliency."}
  figure12_occlusion: {<<: *panel, methods: [occlusion], caption: "Figure 12. Occlusion."}
  figure13_gradcam: {<<: *panel, methods: [gradcam], caption: "Figure 13. Grad-CAM."}
  boundary: {kind: heatmap_scores, metrics: [density_inside, density_boundary, density_outside, deletion, insertion], regions: [lesion], caption: *boundary}

# 97.5% is 507 of the 520 test images, or 39 of 40 validation images. The margin is that of the 520.
claims:
  - {claim: "ResNet60's test accuracy (abstract)", of: &accuracy {model: resnet60, metric: accuracy}, paper: 0.975, margin: 0.02}
  - {claim: "ResNet60's test accuracy, if split by image (abstract)", of: {model: leaky, metric: accuracy}, paper: 0.975, margin: 0.02, note: "The paper's splits all have the same share of malignant slices, which suggests this."}
  - {claim: "ResNet60's validation accuracy (5.2)", of: {model: resnet60, metric: accuracy, split: validation}, paper: 0.975, margin: 0.05}
  - {claim: "Training accuracy starts at 60 to 70% (5.2)", of: {model: resnet60, metric: accuracy, split: train, epochs: [1, 10]}, paper: 0.65, margin: 0.1}
  - {claim: "Training accuracy is 80 to 90% after 50 epochs (5.2)", of: {model: resnet60, metric: accuracy, split: train, epochs: [51, 100]}, paper: 0.85, margin: 0.07}
  - {claim: "Training accuracy ends at 90 to 95% (5.2)", of: {model: resnet60, metric: accuracy, split: train, epochs: [181, 200]}, paper: 0.925, margin: 0.05}
  - {claim: "Validation accuracy ends at 95 to 100% (5.2)", of: {model: resnet60, metric: accuracy, split: validation, epochs: [181, 200]}, paper: 0.975, margin: 0.05}
  - {claim: "Validation loss ends near zero (5.2)", of: {model: resnet60, metric: loss, split: validation, epochs: [181, 200]}, paper: 0, margin: 0.15}
  - {claim: "ResNet60 is more accurate than GoogLeNet (Table 3)", of: *accuracy, exceeds: {model: googlenet, metric: accuracy}}
  - {claim: "ResNet60 is more accurate than Inception-v4 (Table 3)", of: *accuracy, exceeds: {model: inception, metric: accuracy}}
  - {claim: "ResNet60 is more accurate than VGG16 (Table 3)", of: *accuracy, exceeds: {model: vgg16, metric: accuracy}}
  - {claim: "ResNet60 is more accurate than VGG19 (Table 3)", of: *accuracy, exceeds: {model: vgg19, metric: accuracy}}
  - {claim: "ResNet60 is more accurate than ResNet-50 (Table 3)", of: *accuracy, exceeds: {model: resnet50, metric: accuracy}}
  - {claim: "ResNet60 is more accurate than EfficientNetB0 (Table 3)", of: *accuracy, exceeds: {model: efficientnet, metric: accuracy}}

  - {claim: "LIME favours the boundary over the inside of the tumour (5.3)", of: {model: resnet60, method: lime, metric: density_boundary, region: lesion}, exceeds: {model: resnet60, method: lime, metric: density_inside, region: lesion}}
  - {claim: "LIME favours the boundary over what lies further out (5.3)", of: {model: resnet60, method: lime, metric: density_boundary, region: lesion}, exceeds: {model: resnet60, method: lime, metric: density_outside, region: lesion}}
  - {claim: "Saliency favours the boundary over the inside of the tumour (5.8)", of: {model: resnet60, method: saliency, metric: density_boundary, region: lesion}, exceeds: {model: resnet60, method: saliency, metric: density_inside, region: lesion}}
  - {claim: "Saliency favours the boundary over what lies further out (5.8)", of: {model: resnet60, method: saliency, metric: density_boundary, region: lesion}, exceeds: {model: resnet60, method: saliency, metric: density_outside, region: lesion}}
  - {claim: "Occlusion favours the boundary over the inside of the tumour (5.5)", of: {model: resnet60, method: occlusion, metric: density_boundary, region: lesion}, exceeds: {model: resnet60, method: occlusion, metric: density_inside, region: lesion}}
  - {claim: "Occlusion favours the boundary over what lies further out (5.5)", of: {model: resnet60, method: occlusion, metric: density_boundary, region: lesion}, exceeds: {model: resnet60, method: occlusion, metric: density_outside, region: lesion}}
  - {claim: "Grad-CAM favours the boundary over the inside of the tumour (5.6)", of: {model: resnet60, method: gradcam, metric: density_boundary, region: lesion}, exceeds: {model: resnet60, method: gradcam, metric: density_inside, region: lesion}}
  - {claim: "Grad-CAM favours the boundary over what lies further out (5.6)", of: {model: resnet60, method: gradcam, metric: density_boundary, region: lesion}, exceeds: {model: resnet60, method: gradcam, metric: density_outside, region: lesion}}
  - {claim: "SHAP favours the boundary over the inside of the tumour (5.7)", of: {model: resnet60, method: deep_shap, metric: density_boundary, region: lesion}, exceeds: {model: resnet60, method: deep_shap, metric: density_inside, region: lesion}}
  - {claim: "SHAP favours the boundary over what lies further out (5.7)", of: {model: resnet60, method: deep_shap, metric: density_boundary, region: lesion}, exceeds: {model: resnet60, method: deep_shap, metric: density_outside, region: lesion}}
  - {claim: "SmoothGrad favours the boundary over the inside of the tumour (5.7)", of: {model: resnet60, method: smoothgrad, metric: density_boundary, region: lesion}, exceeds: {model: resnet60, method: smoothgrad, metric: density_inside, region: lesion}}
  - {claim: "SmoothGrad favours the boundary over what lies further out (5.7)", of: {model: resnet60, method: smoothgrad, metric: density_boundary, region: lesion}, exceeds: {model: resnet60, method: smoothgrad, metric: density_outside, region: lesion}}
  - claim: "The accuracies and losses of the other architectures (Table 3)"
    untestable: "The text of the paper lacks the table's values. Ours are in Table 3."

assumptions:
  - ResNet60 follows the authors' published code, and ends in a two-way softmax, which equals their sigmoid unit.
  - >-
    The paper has one split. Here predictions are pooled over five folds that keep each patient on one side, and a
    second ResNet60 shows what splitting by image does. Maps are those of the first fold's network.
  - >-
    Every rival starts from random weights, as ResNet60 does, and has global average pooling and a working softmax.
    GoogLeNet has batch normalisation and no auxiliary heads.
  - Crops have a margin of 15%, so that there is an outside to compare with. Images are read as grey.
  - >-
    Each method is the standard one, not the authors' variant: saliency is one gradient, occlusion the logit's drop,
    and Deep SHAP is DeepLIFT from training images.

scales:
  paper: {}

  cpu:
    basis: stand-in
    threads: 1
    data:
      tumours: &ultrasound {source: mmotu, block: 3, split: {folds: 4, validation: 0.3}}
      slices: *ultrasound
    models:
      resnet60: &started
        training: &brief {epochs: 6, learning_rate: 0.0001}
        balancing: [oversample]
        trunk: {pretrained: true, tune: stage6_block1_conv1}
      leaky: *started
      googlenet: &short {input: {size: 96}, training: *brief, balancing: [oversample]}
      inception: *short
      vgg16: {<<: *short, trunk: {pretrained: true, tune: block5_conv1}}
      vgg19: *short
      resnet50: {<<: *short, trunk: {pretrained: true}}
      efficientnet: {<<: *short, trunk: {pretrained: true}}
    heatmaps:
      methods:
        lime: {samples: 120, segments: 25}
        occlusion: {patch: 28, stride: 28}
        deep_shap: {baseline: {training: 6}}
        smoothgrad: {samples: 10}
      images: 30
      steps: 6
      reference_images: 1
    deviations:
      - >-
        Ultrasound stands in for CT. It has no patient ids, but neighbouring files often show one patient, so each three
        file numbers are a group. Longer series still cross the split.
      - Four folds, with 30% for validation. Training takes 6 epochs at a rate of 0.0001, on oversampled classes.
      - >-
        ResNet60 keeps ResNet-50's ImageNet weights frozen, and learns its added stage and head. Its input size was
        chosen on the folds' validation images, each of which is a test image of another fold.
      - >-
        The rivals see 96 px. ResNet-50, EfficientNetB0 and VGG16 start from ImageNet, and the others from scratch, so
        this run cannot rank the architectures fairly.
      - >-
        30 test images are explained, with 120 samples of LIME on 25 superpixels, occlusion patches of 28 px, six
        baselines for Deep SHAP, and ten samples of SmoothGrad.

  demo:
    threads: 1
    precision: float32
    resamples: 1000
    data:
      tumours: &phantom
        source: null
        phantom: {kind: tumour, size: 80, slices: 2, counts: {benign: 120, malignant: 80}}
        split: {folds: 2, validation: 0.25}
      slices: *phantom
    models:
      resnet60: &small
        title: Small ResNet
        input: {size: 32, channels: 1}
        trunk: {architecture: small_resnet, filters: [8, 16]}
        head: {pooling: average, dense: []}
        training: {epochs: 8, learning_rate: 0.005}
      leaky: {<<: *small, title: "Small ResNet, split by image"}
      vgg16: {<<: *small, title: Small CNN, trunk: {architecture: cnn, filters: [8, 16]}, head: {pooling: max, batch_norm: true}}
      googlenet: null
      inception: null
      vgg19: null
      resnet50: null
      efficientnet: null
    heatmaps:
      methods:
        lime: {segments: 20, samples: 60}
        occlusion: {stride: 3}
        gradcam: {layer: null}
        deep_shap: {baseline: {training: 6}}
      images: 16
      steps: 6
      reference_images: 1
    deviations:
      - The images are a phantom, in two folds, and two small networks stand in for the seven architectures.
