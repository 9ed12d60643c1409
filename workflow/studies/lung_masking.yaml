title: Whole chest X-rays against lungs alone
citation: >-
  Matsuyama, Watanabe and Takahashi, "Explainable Analysis of Deep Learning Models for Coronavirus Disease (COVID-19)
  Classification with Chest X-Ray Images", Open Journal of Medical Imaging 12(3):83-102, 2022, doi:10.4236/ojmi.2022.123009
seed: 42
threads: 4

data:
  pneumonia:
    source: sait
    classes: [COVID-19, Pneumonia-Viral, Pneumonia-Bacterial, Normal]
    split: {folds: 10, validation: 0.1, per_class: 300, reserve: {COVID-19: 20}}
  radiography:
    source: radiography
    classes: [COVID, Lung_Opacity, Normal, Viral Pneumonia]
    limit: 6000

segmenters:
  unet: {method: unet, data: radiography, size: 128}
  sobel: {method: sobel, data: radiography, size: 128}

models:
  original: &resnet
    title: Original model
    data: pneumonia
    input: {size: 224, interpolation: bicubic}
    trunk: {architecture: resnet50, tune: all}
    training:
      epochs: 30
      batch_size: 36
      learning_rate: 0.0001
      rates: {logits: 10}
      decay: {every: 5, factor: 0.5}
      l2: 0.00005
      monitor: accuracy
      patience: 5
    also_on:
      original: {mask: null}
      segmented: {mask: unet}
  segmented:
    <<: *resnet
    title: Segmented model
    input: {size: 224, interpolation: bicubic, mask: unet}
    also_on:
      original: {mask: null}
      segmented: {}
      sobel: {mask: sobel}
      eroded_more: {grow: -0.04}
      eroded: {grow: -0.02}
      dilated: {grow: 0.02}
      dilated_more: {grow: 0.06}

heatmaps:
  methods:
    lime: {segments: 40, samples: 10000, surrogate: lasso}
    occlusion: {patch: 0.3, stride: 0.2}
    gradcam: {}
  lungs: unet
  perturbations: [noise]
  also:
    crossed: {models: [segmented], input: original, perturbations: [], reference_images: 0}
    original: &unused {input: original, split: reserved, all_classes: true, faithfulness: [], perturbations: [], reference_images: 0}
    segmented: {<<: *unused, input: segmented, seeds: 3}

tables:
  figure5_scores:
    kind: per_class
    metrics: [recall, precision, false_positive_rate, false_negative_rate, auc]
    caption: "Figure 5's margins. Every image is tested once, in its fold."
  inputs_test: {kind: inputs, metrics: [accuracy, auc, confidence], caption: "Both models on each kind of input, over all test folds."}
  inputs_unused:
    kind: inputs
    split: reserved
    label: COVID-19
    metrics: [recall, confidence]
    caption: "Both models on each kind of input, on the unused COVID-19 images. Means over the folds' networks."
  figure6_scores: {kind: per_image, split: reserved, caption: "Figure 6's scores for all unused images: the probability of COVID-19, as a mean over the folds' networks."}
  methods:
    kind: heatmaps
    metrics: [share_outside, deletion, insertion, seconds]
    caption: "The paper's open tasks: each model on its own input. The lungs are the U-Net's."
  methods_sensitivity: {kind: heatmaps, metrics: [max_sensitivity, continuity_ssim], caption: "Max-sensitivity under noise of 2% of the range."}
  methods_crossed: {kind: heatmaps, input: original, metrics: [share_outside, deletion, insertion], caption: "The segmented model on whole images."}

figures:
  figure1_masks: {kind: inputs, models: [segmented], split: train, caption: "Figure 1. A training image of each class, its mask, and the segmented image."}
  figure1_sobel: {kind: inputs, models: [segmented], input: sobel, split: train, caption: "Figure 1 by the paper's own method, with morphology in place of its manual step."}
  figure3_superpixels: {kind: superpixels, input: original, split: reserved, caption: "Figure 3. Superpixels."}
  figure5_confusion: {kind: confusion, caption: "Figure 5. Confusion matrices over all folds, shaded by row."}
  figure6_scores: {kind: per_image, split: reserved, images: 10, caption: "Figure 6. Ten unused COVID-19 images, whole and segmented, and both models' scores."}
  figure7_lesions: {kind: inputs, models: [segmented], split: reserved, images: 3, caption: "Figure 7. The first unused images. Blue outlines are annotated lesions, where the data set has them."}
  figure8_original: {kind: heatmap_classes, input: original, split: reserved, caption: "Figure 8. The first unused image, whole, in both models: each class's score and maps."}
  figure9_segmented: {kind: heatmap_classes, input: segmented, split: reserved, caption: "Figure 9. The same image, segmented."}
  figure10_superpixels:
    kind: heatmap_peaks
    models: [segmented]
    input: original
    split: reserved
    caption: "Figure 10. The whole image in the segmented model, and LIME's four strongest superpixels."
  mask_margin: {kind: margins, caption: "The segmented model as its mask is eroded or dilated, with 95% intervals."}
  methods: {kind: heatmap_scores, metrics: [share_outside, deletion, insertion, max_sensitivity, seconds], caption: "The three methods beside the controls, with 95% intervals."}

# Margins are the paper's own 95% sampling error plus its rounding: 1,200 images, 300 of them COVID-19.
claims:
  - {claim: "Accuracy of the original model (3)", of: &original {model: original, metric: accuracy}, paper: 0.803, margin: 0.025}
  - {claim: "Accuracy of the segmented model (3)", of: &segmented {model: segmented, metric: accuracy}, paper: 0.870, margin: 0.025}
  - {claim: "AUC of the original model (3)", of: &original_auc {model: original, metric: auc}, paper: 0.969, margin: 0.015}
  - {claim: "AUC of the segmented model (3)", of: &segmented_auc {model: segmented, metric: auc}, paper: 0.898, margin: 0.02}
  - {claim: "The segmented model is the more accurate (4)", of: *segmented, exceeds: *original, paper: 0.067}
  - {claim: "Segmenting gains 6.7 points of accuracy (4)", of: *segmented, minus: *original, paper: 0.067, margin: 0.03}
  - {claim: "The original model has the higher AUC (3)", of: *original_auc, exceeds: *segmented_auc, paper: 0.071}
  - {claim: "COVID-19 recall of the original model (4)", of: &original_recall {model: original, metric: recall, label: COVID-19}, paper: 0.89, margin: 0.045}
  - {claim: "COVID-19 recall of the segmented model (4)", of: &segmented_recall {model: segmented, metric: recall, label: COVID-19}, paper: 0.89, margin: 0.045}
  - {claim: "COVID-19 precision of the original model (4)", of: {model: original, metric: precision, label: COVID-19}, paper: 0.834, margin: 0.045}
  - {claim: "COVID-19 precision of the segmented model (4)", of: {model: segmented, metric: precision, label: COVID-19}, paper: 0.842, margin: 0.045}
  - {claim: "False positive rate of the original model (4)", of: &original_false {model: original, metric: false_positive_rate, label: COVID-19}, paper: 0.068, margin: 0.02}
  - {claim: "False positive rate of the segmented model (4)", of: &segmented_false {model: segmented, metric: false_positive_rate, label: COVID-19}, paper: 0.056, margin: 0.02}
  - {claim: "The segmented model has the higher false positive rate (4)", of: *segmented_false, exceeds: *original_false, note: "The paper's words; its numbers say the opposite."}
  - {claim: "False negative rate of the original model (4)", of: {model: original, metric: false_negative_rate, label: COVID-19}, paper: 0.103, margin: 0.04}
  - {claim: "False negative rate of the segmented model (4)", of: {model: segmented, metric: false_negative_rate, label: COVID-19}, paper: 0.104, margin: 0.04}
  - {claim: "The two models miss COVID-19 equally often (4)", of: *segmented_recall, minus: *original_recall, paper: 0, margin: 0.05}

  - claim: "On unused whole images the segmented model scores COVID-19 lower than the original model (Figure 6b)"
    of: &own_score {model: original, split: reserved, metric: confidence, label: COVID-19}
    exceeds: &crossed_score {model: segmented, input: original, split: reserved, metric: confidence, label: COVID-19}
  - claim: "The segmented model misses 2 of 10 whole images (Figure 6b)"
    of: {model: segmented, input: original, split: reserved, metric: recall, label: COVID-19}
    paper: 0.8
    margin: 0.25
  - claim: "On unused segmented images neither model is clearly better (Figure 6c)"
    of: &masked_score {model: segmented, split: reserved, metric: confidence, label: COVID-19}
    minus: &disturbed_score {model: original, input: segmented, split: reserved, metric: confidence, label: COVID-19}
    paper: 0
    margin: 0.15
  - {claim: "The segmented model scores segmented images higher than whole ones (Figure 9b)", of: *masked_score, exceeds: *crossed_score}
  - {claim: "Segmenting its input lowers the original model's score (Figure 9a)", of: *own_score, exceeds: *disturbed_score}
  - {claim: "The segmented model errs more on whole images (5)", of: *segmented, exceeds: {model: segmented, input: original, metric: accuracy}}
  - {claim: "The original model errs more on segmented images (5)", of: *original, exceeds: {model: original, input: segmented, metric: accuracy}}
  - {claim: "Another way of segmenting misleads the segmented model (5)", of: *segmented, exceeds: {model: segmented, input: sobel, metric: accuracy}}
  - claim: "On whole images the segmented model draws on what lies outside the lungs (Figure 10)"
    of: {model: segmented, input: original, method: gradcam, metric: share_outside, region: lung}
    exceeds: {model: segmented, method: gradcam, metric: share_outside, region: lung}
    note: Read as a larger share of Grad-CAM outside the lungs than on segmented images.
  - claim: "On whole images the original model draws on the lungs (Figure 8a)"
    of: {model: original, method: center, metric: share_outside, region: lung}
    exceeds: {model: original, method: gradcam, metric: share_outside, region: lung}
    note: Read as a smaller share of Grad-CAM outside the lungs than a centred blob's.
  - claim: "On segmented images the original model draws on the background (Figure 9a)"
    of: {model: original, input: segmented, split: reserved, method: gradcam, metric: share_outside, region: lung}
    exceeds: {model: segmented, input: segmented, split: reserved, method: gradcam, metric: share_outside, region: lung}
    note: Read as a larger share of Grad-CAM outside the lungs than the segmented model's.
  - claim: "The scores of images 1, 7, 8 and 10 (Figures 6 to 10)"
    untestable: "The paper does not say which images these are. Ours are in the table of Figure 6."

assumptions:
  - The paper adds images of a Japanese set without saying which. Ours all come from Sait et al.
  - >-
    The paper's masks were edited by hand. Here one U-Net, trained on the Radiography Database's masks, masks every
    class; the two sets share some images. The paper's Sobel method is tested as another input.
  - Rates, decay and L2 are not given. Ours are 0.0001, ten times that for the new layer, halved every five epochs, and 0.00005.
  - The paper stops early on the fold that it reports. Ours stops on a tenth of the training images.
  - Pretrained batch normalisation keeps its statistics and scales.
  - Occlusion and LIME fill with black and explain the logit. Maps are those of the first fold's networks, and of three folds' on unused segmented images.
  - The images of Figures 6 to 10 are the first in a random order.

scales:
  paper: {}

  cpu:
    basis: stand-in
    threads: 1
    data:
      pneumonia: {split: {folds: 3, per_class: 260}}
      radiography: {limit: 1800}
    segmenters:
      unet: {size: 96, training: {epochs: 14, batch_size: 16, learning_rate: 0.005, plateau: {patience: 1}}}
    models:
      original: &short
        input: {size: 128}
        training: {epochs: 7}
      segmented: *short
    heatmaps:
      methods: {lime: {samples: 250}}
      images: 32
      stability_images: 8
      steps: 8
      reference_images: 2
      also:
        original: &few {images: 8}
        segmented: *few
    deviations:
      - At most 260 images a class, in three folds, at 128 px, for at most seven epochs. The U-Net works at 96 px.
      - LIME takes 250 samples. 32 test images and 8 unused ones are explained, and 8 are scored for max-sensitivity.

  demo:
    threads: 1
    precision: float32
    resamples: 1000
    data:
      pneumonia:
        source: null
        phantom:
          size: 64
          seed: 4000
          counts: {COVID-19: 110, Pneumonia-Viral: 100, Pneumonia-Bacterial: 100, Normal: 100}
          looks: {COVID-19: COVID, Pneumonia-Viral: Viral Pneumonia, Pneumonia-Bacterial: Lung_Opacity}
        split: {folds: 2, reserve: {COVID-19: 10}, validation: 0.15}
      radiography: {source: null, phantom: {size: 64, seed: 5000, counts: {COVID: 25, Lung_Opacity: 25, Normal: 25, Viral Pneumonia: 25}}}
    segmenters:
      unet: {size: 32, filters: [6, 12], training: {epochs: 14, batch_size: 8, learning_rate: 0.01}}
      sobel: {size: 64}
    models:
      original: &small
        input: {size: 64, channels: 1}
        trunk: {architecture: small_resnet, filters: [8, 16]}
        training: {epochs: 16, batch_size: 12, learning_rate: 0.005, rates: {logits: 2}, decay: {every: 8}, patience: 8}
      segmented: {<<: *small, also_on: {eroded_more: null, dilated_more: null}}
    heatmaps:
      methods: {lime: {segments: 20, samples: 60}}
      images: 12
      stability_images: 4
      steps: 6
      repeats: 1
      reference_images: 1
      also:
        original: &fewest {images: 3}
        segmented: {<<: *fewest, seeds: 1}
    deviations:
      - The images are a phantom, in two folds, and the networks are small stand-ins trained from scratch.
