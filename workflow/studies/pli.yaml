title: Pixel-level interpretability (PLI) against Grad-CAM
citation: >-
  Ennab and Mcheick, Machine Learning and Knowledge Extraction 7(1):12, 2025. The paper publishes no parameters
  of PLI, so ours is a reconstruction.
seed: 42
threads: 4

data:
  ct: {source: sars_cov_2, classes: [non-COVID, COVID], block: 20}
  xray: {source: covid_qu_ex, classes: [Normal, COVID]}

models:
  ct: &vgg
    title: CT
    data: ct
    input: {size: 224, denoise: 0.5}
    trunk: {architecture: vgg19, tune: block5_conv1}
    head: {dense: [512], dropout: 0.3, drop_features: false, initializer: he_normal}
    training:
      epochs: 50
      batch_size: 64
      learning_rate: 0.0001
      l2: 0.001
      patience: 10
      head_first: {epochs: 5}
      augmentation: {rotation: 15, brightness: 0.1, flip: true}
    seeds: 3
    pli: {}
  xray: {<<: *vgg, title: X-ray, data: xray}

external:
  lesions:
    source: covid_lesions
    models: [ct]
    classes:
      non-COVID: {ours: [non-COVID], theirs: []}
      COVID: {ours: [COVID], theirs: [COVID]}

heatmaps:
  methods:
    pli: {}
    gradcam: {layer: block5_conv4}
    pli_gradcam: {layer: block5_conv4}
  target: label
  perturbations: [noise, brightness, rotation]
  repeats: 4
  properties: [sanity_class, coherence, invariance]
  also:
    sampled: {methods: {lime: {}, shap: {}}, images: 200, stability_images: 60, perturbations: [noise]}
    lesions: {external: lesions, faithfulness: [], perturbations: [], properties: [], reference_images: 0}

sweeps:
  training:
    title: Network, on CT
    model: ct
    vary:
      training.learning_rate: [0.0001, 0.001, 0.01]
      training.batch_size: [32, 64, 128]
      training.epochs: [10, 30, 50]
      head.dropout: [0.2, 0.3, 0.4]
      training.optimizer: [adam, sgd]
  layer:
    title: Grad-CAM, on X-rays
    model: xray
    method: gradcam
    vary: {layer: [block2_conv2, block3_conv3, block4_conv3, block5_conv3]}
  resolution:
    title: Grad-CAM, on X-rays
    model: xray
    method: gradcam
    options: {layer: block5_conv3}
    start: {seeds: 1}
    vary: {input.size: [96, 160, 224, 320]}
  depth:
    title: Grad-CAM, on X-rays
    model: xray
    method: gradcam
    start: {trunk: {tune: none}}
    heatmaps: {seeds: 3}
    vary: {trunk.until: [block3_conv3, block4_conv3, block5_conv3]}
  fuzzy:
    title: PLI, on X-rays
    model: xray
    method: pli
    vary:
      range: [[0.005, 0.995], [0.1, 0.9], [0.25, 0.75]]
      sets: [5, 11, 19, 31]
      rules: [20, 100, 361]
      normalisation: [unit, minmax, image]

tables:
  table2_comparison:
    kind: deciders
    against: [gradcam]
    caption: >-
      Table 2. PLI's own decision against the network's, which is all that "Grad-CAM's accuracy" can mean.
      Precision, recall and F1 are of COVID. Paired bootstrap tests over groups, Holm-adjusted.
  table3_calibration: {kind: calibration, caption: "Table 3. Calibration. PLI and its baseline are already calibrated on validation images."}
  table3_lesions_ct: &lesions
    kind: heatmaps
    external: lesions
    metrics: [iou, dice, hit_rate, share_inside, empty]
    regions: [lesion]
    caption: "Table 3, CT. Maps for COVID against a radiologist's lesion masks on another hospital's slices, all cut at Otsu's threshold."
  table3_lesions_xray: {<<: *lesions, external: null, models: [xray], caption: "Table 3, X-ray. Maps for COVID against lesion masks. Images: with a mask / all."}
  table3_tests_ct: &tests
    kind: heatmap_tests
    external: lesions
    methods: [pli, pli_gradcam]
    against: [gradcam, center]
    metrics: [iou]
    regions: [lesion]
    caption: "Table 3, CT. Paired t-tests of IoU over groups, Holm-adjusted."
  table4_continuity:
    kind: heatmaps
    metrics: [continuity_ssim, continuity_mse, lipschitz]
    caption: "Table 4. Continuity under noise of 2%, a change of brightness of up to 5%, and turns of up to 5 degrees."
  against_gradcam:
    kind: heatmap_tests
    methods: [pli, pli_gradcam]
    against: [gradcam]
    metrics: [iou, deletion, insertion, continuity_ssim]
    regions: [lesion]
    caption: "PLI and the hybrid minus Grad-CAM: paired t-tests over groups, Holm-adjusted."
  figure14_properties:
    kind: heatmaps
    metrics: [deletion, insertion, sanity_class, coherence, invariance, seconds]
    caption: &properties >-
      Figure 14, measured. Selectivity is the deletion area; class sensitivity a low similarity to the other class's
      map; coherence the similarity under another seed; implementation invariance that on a network with rescaled
      channels, for which PLI keeps its rules.
  figure13_sensitivity: &sweeps
    kind: sweeps
    metrics: [iou, deletion, seconds]
    regions: [lesion]
    caption: "Figure 13. One setting changed at a time, with 95% intervals. No result of the study is chosen from these."
  rules: {kind: rules, caption: "PLI's ten strongest rules."}

figures:
  figure6_pli: &panel
    kind: heatmap_panel
    models: [ct]
    methods: [pli]
    images: 2
    peaks: 3
    caption: "Figure 6. PLI on a random test slice of each class, with its three highest peaks."
  figure6_labels: {kind: pixel_labels, models: [xray], caption: "PLI's map and its three-way pixel labels, on random X-rays. Blue outlines are annotated lesions."}
  figure7_gradcam: {<<: *panel, methods: [gradcam], caption: "Figure 7. Grad-CAM on the same slices."}
  figure8_9_confusion: {kind: confusion, caption: "Figures 8 and 9. Confusion matrices of the network, PLI and its baseline, on the same test images."}
  figure10_comparison: {kind: metrics, label: COVID, methods: [pli, gradcam], caption: "Figure 10. Test scores and time, with 95% intervals."}
  figure12_calibration: {kind: calibration, label: COVID, caption: "Figure 12. Calibration curves in bins of 0.1. Bins of under five images are not drawn."}
  figure13_sensitivity: *sweeps
  figure14_properties:
    kind: heatmap_scores
    metrics: [deletion, sanity_class, coherence, invariance, continuity_ssim, iou, seconds]
    regions: [lesion]
    caption: *properties
  lesions_gallery: {kind: heatmap_gallery, external: lesions, caption: "Random slices from the other hospital. Blue outlines are the radiologist's."}

# Margins are the 95% sampling error of the paper's confusion matrices of 1,000 images, plus its rounding. It does not
# say how many maps it scored.
claims:
  - {claim: "CT: PLI's accuracy (Table 2)", of: {model: ct, by: pli, metric: accuracy}, paper: 0.92, margin: 0.025}
  - {claim: "CT: Grad-CAM's accuracy (Table 2)", of: {model: ct, metric: accuracy}, paper: 0.875, margin: 0.025, note: &network "Grad-CAM does not classify: this is its network's."}
  - {claim: "CT: PLI has the higher accuracy (Table 2)", of: {model: ct, by: pli, metric: accuracy}, exceeds: {model: ct, metric: accuracy}, paper: 0.04}
  - {claim: "CT: PLI's precision (Table 2)", of: {model: ct, by: pli, metric: precision, label: COVID}, paper: 0.919, margin: 0.03}
  - {claim: "CT: Grad-CAM's precision (Table 2)", of: {model: ct, metric: precision, label: COVID}, paper: 0.886, margin: 0.03, note: *network}
  - {claim: "CT: PLI has the higher precision (Table 2)", of: {model: ct, by: pli, metric: precision, label: COVID}, exceeds: {model: ct, metric: precision, label: COVID}, paper: 0.033}
  - {claim: "CT: PLI's recall (Table 2)", of: {model: ct, by: pli, metric: recall, label: COVID}, paper: 0.919, margin: 0.035}
  - {claim: "CT: Grad-CAM's recall (Table 2)", of: {model: ct, metric: recall, label: COVID}, paper: 0.86, margin: 0.035, note: *network}
  - {claim: "CT: PLI has the higher recall (Table 2)", of: {model: ct, by: pli, metric: recall, label: COVID}, exceeds: {model: ct, metric: recall, label: COVID}, paper: 0.059}
  - {claim: "CT: PLI's F1 (Table 2)", of: {model: ct, by: pli, metric: f1, label: COVID}, paper: 0.919, margin: 0.025}
  - {claim: "CT: Grad-CAM's F1 (Table 2)", of: {model: ct, metric: f1, label: COVID}, paper: 0.872, margin: 0.025, note: *network}
  - {claim: "CT: PLI has the higher F1 (Table 2)", of: {model: ct, by: pli, metric: f1, label: COVID}, exceeds: {model: ct, metric: f1, label: COVID}, paper: 0.047}
  - {claim: "CT: PLI gains 4 points of accuracy, 2.0 to 6.2 (Table 2)", of: {model: ct, by: pli, metric: accuracy}, minus: {model: ct, metric: accuracy}, paper: 0.04, margin: 0.025}
  - {claim: "CT: PLI's Brier score (Table 3)", of: {model: ct, by: pli, metric: brier}, paper: 0.145, margin: 0.02}
  - {claim: "CT: PLI has the lower Brier score (Table 3)", of: {model: ct, metric: brier}, exceeds: {model: ct, by: pli, metric: brier}}
  - {claim: "CT: PLI's IoU with annotated lesions (Table 3)", of: {model: ct, external: lesions, method: pli, metric: iou, region: lesion}, paper: 0.74, margin: 0.05}
  - {claim: "CT: Grad-CAM's IoU with annotated lesions (Table 3)", of: {model: ct, external: lesions, method: gradcam, metric: iou, region: lesion}, paper: 0.57, margin: 0.05}
  - {claim: "CT: PLI has the higher IoU (Table 3)", of: {model: ct, external: lesions, method: pli, metric: iou, region: lesion}, exceeds: {model: ct, external: lesions, method: gradcam, metric: iou, region: lesion}, paper: 0.17}
  - {claim: "CT: PLI's continuity SSIM (Table 4)", of: {model: ct, method: pli, metric: continuity_ssim, perturbation: noise}, paper: 0.4521, margin: 0.05, note: &size "The paper gives no size of perturbation; ours is noise of 2% of the range."}
  - {claim: "CT: Grad-CAM's continuity SSIM (Table 4)", of: {model: ct, method: gradcam, metric: continuity_ssim, perturbation: noise}, paper: 0.4508, margin: 0.05, note: *size}
  - {claim: "CT: PLI has the higher continuity SSIM (abstract)", of: {model: ct, method: pli, metric: continuity_ssim, perturbation: noise}, exceeds: {model: ct, method: gradcam, metric: continuity_ssim, perturbation: noise}, paper: 0.0013}
  - {claim: "CT: PLI has the lower continuity MSE (abstract)", of: {model: ct, method: gradcam, metric: continuity_mse, perturbation: noise}, exceeds: {model: ct, method: pli, metric: continuity_mse, perturbation: noise}}
  - {claim: "CT: PLI has the lower Lipschitz estimate (continuity)", of: {model: ct, method: gradcam, metric: lipschitz, perturbation: noise}, exceeds: {model: ct, method: pli, metric: lipschitz, perturbation: noise}}
  - {claim: "CT: PLI is faster than Grad-CAM (Table 2)", of: {model: ct, method: gradcam, metric: seconds}, exceeds: {model: ct, method: pli, metric: seconds}, paper: 0.7}
  - {claim: "CT: PLI is more selective than Grad-CAM (Figure 14)", of: {model: ct, method: gradcam, metric: deletion}, exceeds: {model: ct, method: pli, metric: deletion}}
  - {claim: "CT: PLI is more selective than LIME (Figure 14)", of: {model: ct, method: lime, metric: deletion}, exceeds: {model: ct, method: pli, metric: deletion}}
  - {claim: "CT: PLI is more selective than SHAP (Figure 14)", of: {model: ct, method: shap, metric: deletion}, exceeds: {model: ct, method: pli, metric: deletion}}
  - {claim: "CT: PLI is more coherent than LIME (Figure 14)", of: {model: ct, method: pli, metric: coherence}, exceeds: {model: ct, method: lime, metric: coherence}}
  - {claim: "CT: PLI is more continuous than LIME (Figure 14)", of: {model: ct, method: pli, metric: continuity_ssim, perturbation: noise}, exceeds: {model: ct, method: lime, metric: continuity_ssim, perturbation: noise}}
  - {claim: "CT: SHAP is more continuous than LIME (Figure 14)", of: {model: ct, method: shap, metric: continuity_ssim, perturbation: noise}, exceeds: {model: ct, method: lime, metric: continuity_ssim, perturbation: noise}}
  - {claim: "CT: PLI is as implementation invariant as Grad-CAM (Figure 14)", of: {model: ct, method: pli, metric: invariance}, matches: {model: ct, method: gradcam, metric: invariance}, margin: 0.05}

  - {claim: "X-ray: PLI's accuracy (Table 2)", of: {model: xray, by: pli, metric: accuracy}, paper: 0.92, margin: 0.025}
  - {claim: "X-ray: Grad-CAM's accuracy (Table 2)", of: {model: xray, metric: accuracy}, paper: 0.875, margin: 0.025, note: *network}
  - {claim: "X-ray: PLI has the higher accuracy (Table 2)", of: {model: xray, by: pli, metric: accuracy}, exceeds: {model: xray, metric: accuracy}, paper: 0.04}
  - {claim: "X-ray: PLI's precision (Table 2)", of: {model: xray, by: pli, metric: precision, label: COVID}, paper: 0.919, margin: 0.03}
  - {claim: "X-ray: Grad-CAM's precision (Table 2)", of: {model: xray, metric: precision, label: COVID}, paper: 0.886, margin: 0.03, note: *network}
  - {claim: "X-ray: PLI has the higher precision (Table 2)", of: {model: xray, by: pli, metric: precision, label: COVID}, exceeds: {model: xray, metric: precision, label: COVID}, paper: 0.033}
  - {claim: "X-ray: PLI's recall (Table 2)", of: {model: xray, by: pli, metric: recall, label: COVID}, paper: 0.919, margin: 0.035}
  - {claim: "X-ray: Grad-CAM's recall (Table 2)", of: {model: xray, metric: recall, label: COVID}, paper: 0.86, margin: 0.035, note: *network}
  - {claim: "X-ray: PLI has the higher recall (Table 2)", of: {model: xray, by: pli, metric: recall, label: COVID}, exceeds: {model: xray, metric: recall, label: COVID}, paper: 0.059}
  - {claim: "X-ray: PLI's F1 (Table 2)", of: {model: xray, by: pli, metric: f1, label: COVID}, paper: 0.919, margin: 0.025}
  - {claim: "X-ray: Grad-CAM's F1 (Table 2)", of: {model: xray, metric: f1, label: COVID}, paper: 0.872, margin: 0.025, note: *network}
  - {claim: "X-ray: PLI has the higher F1 (Table 2)", of: {model: xray, by: pli, metric: f1, label: COVID}, exceeds: {model: xray, metric: f1, label: COVID}, paper: 0.047}
  - {claim: "X-ray: PLI gains 4 points of accuracy, 2.0 to 6.2 (Table 2)", of: {model: xray, by: pli, metric: accuracy}, minus: {model: xray, metric: accuracy}, paper: 0.04, margin: 0.025}
  - {claim: "X-ray: PLI's Brier score (Table 3)", of: {model: xray, by: pli, metric: brier}, paper: 0.145, margin: 0.02}
  - {claim: "X-ray: PLI has the lower Brier score (Table 3)", of: {model: xray, metric: brier}, exceeds: {model: xray, by: pli, metric: brier}}
  - {claim: "X-ray: PLI's IoU with annotated lesions (Table 3)", of: {model: xray, method: pli, metric: iou, region: lesion}, paper: 0.74, margin: 0.05}
  - {claim: "X-ray: Grad-CAM's IoU with annotated lesions (Table 3)", of: {model: xray, method: gradcam, metric: iou, region: lesion}, paper: 0.57, margin: 0.05}
  - {claim: "X-ray: PLI has the higher IoU (Table 3)", of: {model: xray, method: pli, metric: iou, region: lesion}, exceeds: {model: xray, method: gradcam, metric: iou, region: lesion}, paper: 0.17}
  - {claim: "X-ray: PLI's continuity SSIM (Table 4)", of: {model: xray, method: pli, metric: continuity_ssim, perturbation: noise}, paper: 0.4521, margin: 0.05, note: *size}
  - {claim: "X-ray: Grad-CAM's continuity SSIM (Table 4)", of: {model: xray, method: gradcam, metric: continuity_ssim, perturbation: noise}, paper: 0.4508, margin: 0.05, note: *size}
  - {claim: "X-ray: PLI has the higher continuity SSIM (abstract)", of: {model: xray, method: pli, metric: continuity_ssim, perturbation: noise}, exceeds: {model: xray, method: gradcam, metric: continuity_ssim, perturbation: noise}, paper: 0.0013}
  - {claim: "X-ray: PLI has the lower continuity MSE (abstract)", of: {model: xray, method: gradcam, metric: continuity_mse, perturbation: noise}, exceeds: {model: xray, method: pli, metric: continuity_mse, perturbation: noise}}
  - {claim: "X-ray: PLI has the lower Lipschitz estimate (continuity)", of: {model: xray, method: gradcam, metric: lipschitz, perturbation: noise}, exceeds: {model: xray, method: pli, metric: lipschitz, perturbation: noise}}
  - {claim: "X-ray: PLI is faster than Grad-CAM (Table 2)", of: {model: xray, method: gradcam, metric: seconds}, exceeds: {model: xray, method: pli, metric: seconds}, paper: 0.7}
  - {claim: "X-ray: PLI is more selective than Grad-CAM (Figure 14)", of: {model: xray, method: gradcam, metric: deletion}, exceeds: {model: xray, method: pli, metric: deletion}}
  - {claim: "X-ray: PLI is more selective than LIME (Figure 14)", of: {model: xray, method: lime, metric: deletion}, exceeds: {model: xray, method: pli, metric: deletion}}
  - {claim: "X-ray: PLI is more selective than SHAP (Figure 14)", of: {model: xray, method: shap, metric: deletion}, exceeds: {model: xray, method: pli, metric: deletion}}
  - {claim: "X-ray: PLI is more coherent than LIME (Figure 14)", of: {model: xray, method: pli, metric: coherence}, exceeds: {model: xray, method: lime, metric: coherence}}
  - {claim: "X-ray: PLI is more continuous than LIME (Figure 14)", of: {model: xray, method: pli, metric: continuity_ssim, perturbation: noise}, exceeds: {model: xray, method: lime, metric: continuity_ssim, perturbation: noise}}
  - {claim: "X-ray: SHAP is more continuous than LIME (Figure 14)", of: {model: xray, method: shap, metric: continuity_ssim, perturbation: noise}, exceeds: {model: xray, method: lime, metric: continuity_ssim, perturbation: noise}}
  - {claim: "X-ray: PLI is as implementation invariant as Grad-CAM (Figure 14)", of: {model: xray, method: pli, metric: invariance}, matches: {model: xray, method: gradcam, metric: invariance}, margin: 0.05}

  - {claim: "A learning rate of 0.0001 beats 0.01 (Figure 13)", of: {sweep: training, at: {training.learning_rate: 0.0001}, metric: accuracy, split: validation}, exceeds: {sweep: training, at: {training.learning_rate: 0.01}, metric: accuracy, split: validation}}
  - {claim: "A learning rate of 0.0001 is as good as 0.001 (Figure 13)", of: {sweep: training, at: {training.learning_rate: 0.0001}, metric: accuracy, split: validation}, matches: {sweep: training, at: {training.learning_rate: 0.001}, metric: accuracy, split: validation}, margin: 0.025}
  - {claim: "A batch of 64 is as good as 32 (Figure 13)", of: {sweep: training, at: {training.batch_size: 64}, metric: accuracy, split: validation}, matches: {sweep: training, at: {training.batch_size: 32}, metric: accuracy, split: validation}, margin: 0.025}
  - {claim: "A batch of 64 is as good as 128 (Figure 13)", of: {sweep: training, at: {training.batch_size: 64}, metric: accuracy, split: validation}, matches: {sweep: training, at: {training.batch_size: 128}, metric: accuracy, split: validation}, margin: 0.025}
  - {claim: "30 epochs are as good as 50 (Figure 13)", of: {sweep: training, at: {training.epochs: 30}, metric: accuracy, split: validation}, matches: {sweep: training, at: {training.epochs: 50}, metric: accuracy, split: validation}, margin: 0.025}
  - {claim: "A dropout of 0.3 beats 0.2 (Figure 13)", of: {sweep: training, at: {head.dropout: 0.3}, metric: accuracy, split: validation}, exceeds: {sweep: training, at: {head.dropout: 0.2}, metric: accuracy, split: validation}}
  - {claim: "A dropout of 0.3 beats 0.4 (Figure 13)", of: {sweep: training, at: {head.dropout: 0.3}, metric: accuracy, split: validation}, exceeds: {sweep: training, at: {head.dropout: 0.4}, metric: accuracy, split: validation}}
  - {claim: "Adam beats SGD (Figure 13)", of: {sweep: training, at: {training.optimizer: adam}, metric: accuracy, split: validation}, exceeds: {sweep: training, at: {training.optimizer: sgd}, metric: accuracy, split: validation}}
  - {claim: "An intermediate layer localises better than a deep one (Figure 13)", of: {sweep: layer, at: {layer: block4_conv3}, metric: iou, region: lesion}, exceeds: {sweep: layer, at: {layer: block5_conv3}, metric: iou, region: lesion}}
  - {claim: "An intermediate layer localises better than a shallow one (Figure 13)", of: {sweep: layer, at: {layer: block4_conv3}, metric: iou, region: lesion}, exceeds: {sweep: layer, at: {layer: block2_conv2}, metric: iou, region: lesion}}
  - {claim: "A larger input makes Grad-CAM slower (Figure 13)", of: {sweep: resolution, at: {input.size: 160}, metric: seconds}, exceeds: {sweep: resolution, at: {input.size: 96}, metric: seconds}}
  - {claim: "The deep network's maps localise better than a shallower one's (Figure 13)", of: {sweep: depth, at: {trunk.until: block5_conv3}, metric: iou, region: lesion}, exceeds: {sweep: depth, at: {trunk.until: block3_conv3}, metric: iou, region: lesion}}
  - {claim: "A narrow fuzzification range lights up unrelated regions (Figure 13)", of: {sweep: fuzzy, at: {range: [0.005, 0.995]}, metric: iou, region: lesion}, exceeds: {sweep: fuzzy, at: {range: [0.25, 0.75]}, metric: iou, region: lesion}}
  - {claim: "More rules localise better (Figure 13)", of: {sweep: fuzzy, at: {rules: 361}, metric: iou, region: lesion}, exceeds: {sweep: fuzzy, at: {rules: 20}, metric: iou, region: lesion}}
  - {claim: "More rules take longer (Figure 13)", of: {sweep: fuzzy, at: {rules: 361}, metric: seconds}, exceeds: {sweep: fuzzy, at: {rules: 20}, metric: seconds}}
  - {claim: "Intensities in [0, 1] are as good as standardised ones (Figure 13)", of: {sweep: fuzzy, at: {normalisation: unit}, metric: iou, region: lesion}, matches: {sweep: fuzzy, at: {normalisation: image}, metric: iou, region: lesion}, margin: 0.05}

  - {claim: "PLI takes 0.75 s an image (Table 2)", paper: 0.75, untestable: &hardware "It depends on the paper's hardware, a V100. Our times are in Table 2."}
  - {claim: "Grad-CAM takes 1.45 s an image (Table 2)", paper: 1.45, untestable: *hardware}
  - {claim: "The PLI score is 0.82, against 0.68 (Table 3)", paper: 0.82, untestable: "The paper does not define this score."}
  - {claim: "PLI is of lower complexity than Grad-CAM (Figure 11)", untestable: "The figure is theory, and leaves out PLI's own convolutions. Measured times are in Table 2."}
  - {claim: "Radiologists and physicians prefer PLI (Table 5)", untestable: "It takes a reader study, and the paper gives no readers or protocol."}
  - {claim: "The marks of Anchors and MAPLE (Figure 14)", untestable: "The paper does not run them on images, and its marks are judgements."}

assumptions:
  - >-
    The paper names both CT and X-rays, and its one DOI leads to CT of patients with COVID only. So COVID is told from
    the rest on a public set of each kind. CT slices have no patient ids, and are grouped in runs of 20 numbers.
  - PLI's feature maps, membership functions, rules, defuzzifier and image-level decision are ours, fitted without masks.
  - Grad-CAM's accuracy, confusion matrix and calibration are its network's.
  - >-
    The head follows global average pooling and ends in a two-way softmax, which equals one sigmoid unit. It trains
    alone for five epochs. The denoising filter of 0.5 px and the amounts of augmentation are ours.
  - The L2 penalty applies to every kernel that learns.
  - Maps explain the true class, so that a missed case is still scored against its lesion. All are cut at Otsu's threshold.
  - Figure 14's marks are judgements in the paper. Here each property is measured.
  - PLI's two class maps mirror each other and its fit is deterministic, so its class sensitivity and coherence are perfect by construction.
  - The depth sweep cuts a frozen trunk short.

scales:
  paper: {}

  cpu:
    basis: stand-in
    threads: 1
    data:
      ct: {split: {validation: 0.3}}
      xray: {source: radiography, limit: 1100}
    models:
      ct: &vgg16
        input: {size: 128}
        trunk: {architecture: vgg16, tune: block4_conv3}
        training: {epochs: 9, batch_size: 32, head_first: {epochs: 2, learning_rate: 0.001}, rates: {block*: 0.3}}
        seeds: 1
      xray: *vgg16
    heatmaps:
      methods: {gradcam: {layer: block5_conv3}, pli_gradcam: {layer: block5_conv3}}
      images: 100
      faithfulness_images: 32
      stability_images: 20
      steps: 8
      repeats: 2
      also:
        sampled: {methods: {lime: &few {segments: 16, samples: 64}, shap: *few}, images: 30, stability_images: 6, repeats: 1}
        lesions: {images: 100}
    sweeps:
      training:
        start: &frozen
          trunk: {tune: none}
          training: {epochs: 50, batch_size: 64, augmentation: null, head_first: null, rates: null}
          seeds: 3
      layer: {heatmaps: &brief {faithfulness: [deletion], faithfulness_images: 16}}
      resolution: {start: {<<: *frozen, seeds: 1}, vary: {input.size: [96, 128, 160]}, heatmaps: *brief}
      depth: {start: *frozen, heatmaps: {faithfulness: [deletion], faithfulness_images: 8, images: 60}}
      fuzzy: {heatmaps: *brief}
    deviations:
      - VGG16 at 128 px stands in for VGG19 at 224 px, with one seed. The X-rays are COVID and Normal of the Radiography Database.
      - >-
        Nine epochs in batches of 32: two of the head at a rate of 0.001, then the top four convolutions too, at 0.3 of
        the head's 0.0001.
      - >-
        PLI was partly designed on these X-rays under another split, whose training and validation images include some
        of this run's test images. The CT sets had no part in its design.
      - CT keeps 30% for validation. With 15%, its few blocks of slices could not show whether the network had learnt.
      - Sweeps of training, resolution and depth use a frozen trunk without augmentation.
      - >-
        100 test images are explained; 32 are scored for faithfulness (8 steps) and 20 for continuity. LIME and SHAP
        explain 30, with 16 superpixels and 64 samples, and 6 of them again for Figure 14.

  demo:
    threads: 1
    precision: float32
    resamples: 1000
    data:
      ct:
        source: null
        block: null
        phantom: {size: 64, seed: 1000, counts: {non-COVID: 110, COVID: 110}, looks: {non-COVID: Normal, COVID: Lung_Opacity}}
      xray: {source: null, phantom: {size: 64, seed: 2000, counts: {Normal: 110, COVID: 110}}}
    models:
      ct: &small
        title: Phantom with opacities
        input: {size: 48, channels: 1}
        trunk: {architecture: cnn, filters: [8, 16], tune: all}
        head: {dense: [16], batch_norm: true, dropout: 0.1}
        training: {epochs: 12, batch_size: 16, learning_rate: 0.005, head_first: {epochs: 1}}
        seeds: 1
      xray: {<<: *small, title: Phantom with haze}
    external:
      lesions: {source: null, phantom: {size: 64, seed: 3000, counts: {COVID: 30}, looks: {COVID: Lung_Opacity}}}
    heatmaps:
      methods: {gradcam: {layer: block2_conv}, pli_gradcam: {layer: block2_conv}}
      faithfulness_images: 12
      stability_images: 4
      steps: 6
      repeats: 1
      reference_images: 2
      also:
        sampled: {methods: {lime: &fewest {segments: 12, samples: 40}, shap: *fewest}, images: 12, stability_images: 4}
    sweeps:
      training:
        title: Network
        vary: {training.learning_rate: [0.0001, 0.005], training.batch_size: null, training.epochs: null, head.dropout: null}
      layer: {title: Grad-CAM, vary: {layer: [block1_conv, block2_conv]}}
      resolution: null
      depth: null
      fuzzy: {title: PLI, vary: {sets: [5, 19], rules: [20, 361], range: null, normalisation: null}}
    deviations:
      - Two chest phantoms stand in for CT and X-rays, and a small network from scratch for VGG19. The sweeps are cut short.
