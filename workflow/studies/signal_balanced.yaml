title: Signal-balanced convolutional models on chest X-rays
citation: >-
  Neemuchwala et al., "Optimizing Radiographic Diagnosis Through Signal-Balanced Convolutional Models",
  Journal of Imaging 12(3):108, 2026, doi:10.3390/jimaging12030108
seed: 42
threads: 4
precision: auto

data:
  radiography:
    source: radiography
    classes: [COVID, Lung_Opacity, Normal, Viral Pneumonia]
    split: {validation: 0.15, test: 0.15}
    ssim_floor: 0.85

models:
  cnn:
    title: CNN
    input: {size: 128, channels: 1}
    trunk: {architecture: cnn, filters: [16, 32, 64, 128, 256]}
    head: {pooling: flatten, dense: [128], dropout: 0.3}
    training: {epochs: 50, batch_size: 32, learning_rate: 0.001, patience: 5}
    balancing: [none, undersample, oversample, smote]
    seeds: 3
  resnet50:
    title: ResNet-50
    input: {size: 224}
    trunk: {architecture: resnet50, tune: none}
    head: {dense: [256]}
    training: {epochs: 15, batch_size: 32, learning_rate: 0.0001, patience: 5}
    balancing: [none, undersample, oversample, smote]
    seeds: 3
  efficientnet:
    title: EfficientNetB3
    input: {size: 300}
    trunk: {architecture: efficientnet_b3, tune: top_conv}
    head: {batch_norm: true, dropout: 0.3}
    training:
      epochs: 20
      batch_size: 8
      learning_rate: 0.001
      patience: 5
      plateau: {patience: 1, factor: 0.5}
      augmentation: {rotation: 15, shift: 0.1, zoom: 0.1, flip: true}
    balancing: [none, undersample, oversample, smote]
    seeds: 3

external:
  chexpert:
    source: chexpert
    limit: 5000
    models: [efficientnet]
    classes:
      Normal: {ours: [Normal], theirs: [No Finding]}
      Opacity: {ours: &abnormal [COVID, Lung_Opacity, Viral Pneumonia], theirs: [Lung Opacity]}
  rsna:
    source: rsna
    limit: 5000
    models: [efficientnet]
    classes:
      Normal: {ours: [Normal], theirs: [Normal]}
      Opacity: {ours: *abnormal, theirs: [Lung Opacity]}

heatmaps:
  methods: {gradcam: {}}
  faithfulness: [deletion, insertion]
  faithfulness_images: 400
  steps: 50
  seeds: 3

report: {models: [resnet50]}

tables:
  table2_settings: {kind: settings, caption: "Table 2. Architectures and training settings."}
  table3_heatmaps:
    kind: heatmaps
    metrics: [ssim, iou, dice, insertion, deletion]
    regions: [lung]
    caption: >-
      Table 3. Grad-CAM for the predicted class against lung masks, and its faithfulness, beside three maps that
      know nothing of the model. Images: with a mask / scored for faithfulness.
  table3_lesions:
    kind: heatmaps
    metrics: [ssim, iou, dice, hit_rate, share_inside, empty]
    regions: [lesion, box]
    caption: "Table 3 again, against lesions. An empty map scores 0. Images: with such an annotation / all, for the share of empty maps."
  table3_tests:
    kind: heatmap_tests
    metrics: [iou, insertion, deletion]
    regions: [lung, lesion, box]
    caption: "Grad-CAM minus each control: paired t-tests over groups, Holm-adjusted."
  table4_accuracy: {kind: grid, metrics: [accuracy], caption: "Table 4. Test accuracy by model and balancing strategy."}
  ablation:
    kind: comparisons
    caption: >-
      Section 4.5. What transfer learning and balancing add to test accuracy, as a mean over groups.
      P-values are Holm-adjusted.
  external: {kind: external, caption: "Section 3.8. External validation, with temperature and threshold frozen on validation images."}
  dataset: {kind: dataset, caption: "Section 3.1. Images, independent groups and annotations."}
  fidelity: {kind: fidelity, caption: "Section 3.3. SSIM of each original with its preprocessed image, resized back."}
  efficiency: {kind: efficiency, caption: "Section 3.6. Size and convergence."}
  timings: {kind: timings, caption: "Section 3.7. Training time and latency, while other jobs may have been running."}

figures:
  figure1_samples: {kind: samples, caption: "Figure 1. A training image of each class."}
  figure3_fidelity: {kind: fidelity, caption: "Figure 3. SSIM after preprocessing. The dashed line is the floor for a class mean."}
  figure4_learning: {kind: learning, models: [cnn], caption: "Figure 4. Training of the CNN on unbalanced data."}
  figure5_per_class: {kind: per_class, models: [cnn], caption: "Figure 5. The CNN on unbalanced data by class, with 95% intervals."}
  figure6_gradcam:
    kind: heatmap_panel
    images: 1
    models: [resnet50]
    caption: "Figure 6. Grad-CAM on a test image drawn at random. The blue outline is the annotated lesion."

# Margins are the paper's own 95% sampling error plus its rounding, rounded up: 3,175 test images give at most
# 0.014 for an accuracy, and 5,000 external ones 0.008. Table 3 does not say how many images it used.
claims:
  - {claim: "CNN accuracy, unbalanced (Table 4)", of: {model: cnn, metric: accuracy}, paper: 0.850, margin: 0.02}
  - {claim: "CNN accuracy, undersampled (Table 4)", of: {model: cnn, balancing: undersample, metric: accuracy}, paper: 0.820, margin: 0.02}
  - {claim: "CNN accuracy, oversampled (Table 4)", of: {model: cnn, balancing: oversample, metric: accuracy}, paper: 0.870, margin: 0.02}
  - {claim: "CNN accuracy, SMOTE (Table 4)", of: {model: cnn, balancing: smote, metric: accuracy}, paper: 0.850, margin: 0.02}
  - {claim: "ResNet-50 accuracy, unbalanced (Table 4)", of: {model: resnet50, metric: accuracy}, paper: 0.917, margin: 0.02}
  - {claim: "ResNet-50 accuracy, undersampled (Table 4)", of: {model: resnet50, balancing: undersample, metric: accuracy}, paper: 0.898, margin: 0.02}
  - {claim: "ResNet-50 accuracy, oversampled (Table 4)", of: {model: resnet50, balancing: oversample, metric: accuracy}, paper: 0.937, margin: 0.02}
  - {claim: "EfficientNetB3 accuracy, unbalanced (Table 4)", of: {model: efficientnet, metric: accuracy}, paper: 0.880, margin: 0.02}
  - {claim: "ResNet-50 macro AUC, oversampled (4.5.1)", of: {model: resnet50, balancing: oversample, metric: auc}, paper: 0.97, margin: 0.015}
  - {claim: "EfficientNetB3 balanced accuracy (4.4)", of: {model: efficientnet, metric: balanced_accuracy}, paper: 0.88, margin: 0.025}
  - {claim: "EfficientNetB3 macro AUC (4.4)", of: {model: efficientnet, metric: auc}, paper: 0.92, margin: 0.02}
  - {claim: "CNN MCC (Figure 5)", of: {model: cnn, metric: mcc}, paper: 0.80, margin: 0.03}
  - {claim: "CNN F1 for COVID (4.1)", of: {model: cnn, metric: f1, label: COVID}, paper: 0.87, margin: 0.03}
  - {claim: "CNN F1 for lung opacity (4.1)", of: {model: cnn, metric: f1, label: Lung_Opacity}, paper: 0.82, margin: 0.03}
  - {claim: "CNN validation accuracy (4.1)", of: {model: cnn, metric: accuracy, split: validation}, paper: 0.85, margin: 0.02}

  - {claim: "ResNet-50 is more accurate than the CNN (4.5.1)", of: {model: resnet50, metric: accuracy}, exceeds: {model: cnn, metric: accuracy}, paper: 0.067}
  - {claim: "ResNet-50 is more accurate than EfficientNetB3 (4.5.1)", of: {model: resnet50, metric: accuracy}, exceeds: {model: efficientnet, metric: accuracy}, paper: 0.037}
  - {claim: "EfficientNetB3 is more accurate than the CNN (4.5.1)", of: {model: efficientnet, metric: accuracy}, exceeds: {model: cnn, metric: accuracy}, paper: 0.030}
  - {claim: "ResNet-50 has a higher macro AUC than EfficientNetB3 (4.6)", of: {model: resnet50, balancing: oversample, metric: auc}, exceeds: {model: efficientnet, metric: auc}, paper: 0.05}
  - {claim: "Oversampling raises the CNN's accuracy (4.5.2)", of: {model: cnn, balancing: oversample, metric: accuracy}, exceeds: {model: cnn, metric: accuracy}, paper: 0.02}
  - {claim: "Oversampling raises ResNet-50's accuracy (4.5.2)", of: {model: resnet50, balancing: oversample, metric: accuracy}, exceeds: {model: resnet50, metric: accuracy}, paper: 0.02}
  - {claim: "Oversampling raises the CNN's balanced accuracy (4.5.2)", of: {model: cnn, balancing: oversample, metric: balanced_accuracy}, exceeds: {model: cnn, metric: balanced_accuracy}}
  - {claim: "Oversampling raises ResNet-50's balanced accuracy (4.5.2)", of: {model: resnet50, balancing: oversample, metric: balanced_accuracy}, exceeds: {model: resnet50, metric: balanced_accuracy}}
  - {claim: "Oversampling raises the CNN's COVID recall (4.1)", of: {model: cnn, balancing: oversample, metric: recall, label: COVID}, exceeds: {model: cnn, metric: recall, label: COVID}}
  - {claim: "Undersampling lowers the CNN's accuracy (Table 4)", of: {model: cnn, metric: accuracy}, exceeds: {model: cnn, balancing: undersample, metric: accuracy}, paper: 0.03}
  - {claim: "Undersampling lowers ResNet-50's accuracy (Table 4)", of: {model: resnet50, metric: accuracy}, exceeds: {model: resnet50, balancing: undersample, metric: accuracy}, paper: 0.019}
  - {claim: "With SMOTE the CNN is as accurate as without (Table 4)", of: {model: cnn, balancing: smote, metric: accuracy}, matches: {model: cnn, metric: accuracy}, paper: 0, margin: 0.02}
  - {claim: "ResNet-50 has more parameters than EfficientNetB3 (3.4)", of: {model: resnet50, metric: parameters}, exceeds: {model: efficientnet, metric: parameters}}

  - {claim: "Preprocessing SSIM (abstract)", of: {metric: ssim}, paper: 0.93, margin: 0.025, note: &inputs "Mean over the models' input sizes."}
  - {claim: "Preprocessing SSIM of COVID is 0.94 to 0.99 (3.3)", of: {metric: ssim, label: COVID}, paper: 0.965, margin: 0.03, note: *inputs}
  - {claim: "Preprocessing SSIM of lung opacity is 0.94 to 0.99 (3.3)", of: {metric: ssim, label: Lung_Opacity}, paper: 0.965, margin: 0.03, note: *inputs}
  - {claim: "Preprocessing SSIM of normal is 0.94 to 0.99 (3.3)", of: {metric: ssim, label: Normal}, paper: 0.965, margin: 0.03, note: *inputs}
  - {claim: "Preprocessing SSIM of viral pneumonia is 0.94 to 0.99 (3.3)", of: {metric: ssim, label: Viral Pneumonia}, paper: 0.965, margin: 0.03, note: *inputs}

  - {claim: "CNN Grad-CAM SSIM with the lungs (Table 3)", of: &cnn_ssim {model: cnn, method: gradcam, metric: ssim, region: lung}, paper: 0.91, margin: 0.05}
  - {claim: "CNN Grad-CAM IoU with the lungs (Table 3)", of: &cnn_iou {model: cnn, method: gradcam, metric: iou, region: lung}, paper: 0.72, margin: 0.05}
  - {claim: "CNN Grad-CAM Dice with the lungs (Table 3)", of: {model: cnn, method: gradcam, metric: dice, region: lung}, paper: 0.77, margin: 0.05}
  - {claim: "CNN Grad-CAM insertion/deletion AUC (Table 3)", of: {model: cnn, method: gradcam, metric: insertion}, paper: 0.84, margin: 0.05, note: &insertion "Read as insertion, the one of the two for which higher is better."}
  - {claim: "ResNet-50 Grad-CAM SSIM with the lungs (Table 3)", of: &resnet_ssim {model: resnet50, method: gradcam, metric: ssim, region: lung}, paper: 0.93, margin: 0.05}
  - {claim: "ResNet-50 Grad-CAM IoU with the lungs (Table 3)", of: &resnet_iou {model: resnet50, method: gradcam, metric: iou, region: lung}, paper: 0.76, margin: 0.05}
  - {claim: "ResNet-50 Grad-CAM Dice with the lungs (Table 3)", of: {model: resnet50, method: gradcam, metric: dice, region: lung}, paper: 0.81, margin: 0.05}
  - {claim: "ResNet-50 Grad-CAM insertion/deletion AUC (Table 3)", of: &resnet_insertion {model: resnet50, method: gradcam, metric: insertion}, paper: 0.88, margin: 0.05, note: *insertion}
  - {claim: "EfficientNetB3 Grad-CAM SSIM with the lungs (Table 3)", of: &efficient_ssim {model: efficientnet, method: gradcam, metric: ssim, region: lung}, paper: 0.94, margin: 0.05}
  - {claim: "EfficientNetB3 Grad-CAM SSIM with the lungs (4.4)", of: *efficient_ssim, paper: 0.89, margin: 0.05}
  - {claim: "EfficientNetB3 Grad-CAM IoU with the lungs (Table 3)", of: &efficient_iou {model: efficientnet, method: gradcam, metric: iou, region: lung}, paper: 0.78, margin: 0.05}
  - {claim: "EfficientNetB3 Grad-CAM Dice with the lungs (Table 3)", of: {model: efficientnet, method: gradcam, metric: dice, region: lung}, paper: 0.83, margin: 0.05}
  - {claim: "EfficientNetB3 Grad-CAM insertion/deletion AUC (Table 3)", of: &efficient_insertion {model: efficientnet, method: gradcam, metric: insertion}, paper: 0.90, margin: 0.05, note: *insertion}
  - {claim: "ResNet-50's maps overlap the lungs more than the CNN's (4.5.4)", of: *resnet_iou, exceeds: *cnn_iou, paper: 0.04}
  - {claim: "EfficientNetB3's maps overlap the lungs more than ResNet-50's (4.3)", of: *efficient_iou, exceeds: *resnet_iou, paper: 0.02}
  - {claim: "EfficientNetB3's maps have a higher SSIM than the CNN's (4.6)", of: *efficient_ssim, exceeds: *cnn_ssim, paper: 0.03}
  - {claim: "EfficientNetB3's maps have a higher SSIM than ResNet-50's (4.6)", of: *efficient_ssim, exceeds: *resnet_ssim, paper: 0.01}
  - {claim: "EfficientNetB3's maps are more faithful than ResNet-50's (4.3)", of: *efficient_insertion, exceeds: *resnet_insertion, paper: 0.02}
  - {claim: "The CNN's maps favour the lungs (4.6)", of: *cnn_iou, exceeds: {model: cnn, method: center, metric: iou, region: lung}, note: &blob "Read as a higher IoU than a centred blob's."}
  - {claim: "ResNet-50's maps favour the lungs (4.2)", of: *resnet_iou, exceeds: {model: resnet50, method: center, metric: iou, region: lung}, note: *blob}
  - {claim: "EfficientNetB3's maps favour the lungs (4.6)", of: *efficient_iou, exceeds: {model: efficientnet, method: center, metric: iou, region: lung}, note: *blob}

  - {claim: "External accuracy, on CheXpert (3.8)", of: {model: efficientnet, external: chexpert, metric: accuracy}, paper: 0.923, margin: 0.02}
  - {claim: "External AUC, on CheXpert (3.8)", of: {model: efficientnet, external: chexpert, metric: auc}, paper: 0.91, margin: 0.02}
  - {claim: "External F1, on CheXpert (3.8)", of: {model: efficientnet, external: chexpert, metric: f1}, paper: 0.90, margin: 0.02}
  - {claim: "External accuracy, on RSNA (3.8)", of: {model: efficientnet, external: rsna, metric: accuracy}, paper: 0.923, margin: 0.02}
  - {claim: "External AUC, on RSNA (3.8)", of: {model: efficientnet, external: rsna, metric: auc}, paper: 0.91, margin: 0.02}
  - {claim: "External F1, on RSNA (3.8)", of: {model: efficientnet, external: rsna, metric: f1}, paper: 0.90, margin: 0.02}

  - {claim: "Training takes 45 minutes a model (3.7)", paper: 45, untestable: &hardware "It depends on the paper's hardware, an RTX 2080. Our times are in the timings table."}
  - {claim: "Inference takes 32 ms an image (3.7)", paper: 32, untestable: *hardware}
  - {claim: "The CNN is the fastest at inference (4.4)", untestable: *hardware}
  - claim: "Grad-CAM and the SSIM check improve accuracy (3.8)"
    untestable: "Both only measure, and change no input or weight, so there is no run without them to compare."

assumptions:
  - Where Table 2 and section 3.7 disagree on batch size, learning rate and augmentation, Table 2 is used.
  - The CNN's "five layers" are five blocks of a 3 x 3 convolution and pooling. Its widths, head and dropout are ours.
  - ResNet-50's trunk is frozen whole. Its hidden layer of 256 units is ours.
  - >-
    EfficientNetB3 trains its last convolution and its head. "Adaptive scheduling" starts at 0.001 and halves the
    rate after each epoch that does not lower the validation loss.
  - Early stopping waits five epochs and keeps the weights of lowest validation loss.
  - ImageNet weights are timm's, and each network normalises its [0, 1] input as those weights expect.
  - Only the training split is balanced. SMOTE works on pixel vectors, with five neighbours.
  - SSIM compares each original with its preprocessed image resized back. The floor of 0.85 is ours.
  - >-
    Table 3's "expert-annotated" regions are the data set's lung masks. Maps are for the predicted class of the
    unbalanced models, cut at Otsu's threshold. Deletion fills with black; insertion starts from a blurred image.
    Where only some test images are scored, they are drawn equally from the classes.
  - Grad-CAM reads each network's last feature map, which for the CNN is the 4 x 4 one after its last pooling.
  - >-
    Neither external set has a COVID class, so both are scored as opacity against normal, with our three disease
    classes as opacity. F1 is the mean over the two. RSNA supplies 70% of the training database, and such images
    are removed first.

scales:
  paper: {}

  cpu:
    basis: reduced
    threads: 1
    data:
      radiography: {limit: 1800}
    models:
      cnn:
        training: {epochs: 20}
        seeds: {none: 3}
      resnet50:
        balancing: [none, undersample, oversample]
        training: {epochs: 150}
        seeds: {none: 3}
      efficientnet:
        training: {epochs: 4}
        balancing: [none]
        seeds: 1
    external:
      chexpert: {limit: 600}
      rsna: {limit: 600}
    heatmaps: {faithfulness_images: 32, steps: 12, seeds: 1}
    deviations:
      - At most 1,800 images, and only the eight cells of Table 4 that the paper fills.
      - The CNN trains for at most 20 epochs and EfficientNetB3 for 4. ResNet-50's head gets 150, as its epochs are a twelfth as long.
      - Only the unbalanced CNN and ResNet-50 have three seeds, and only the first is explained.
      - Insertion and deletion use 32 test images and 12 steps.
      - External sets are cut to 600 images, and checked for overlap with the images in use only.

  demo:
    threads: 1
    precision: float32
    resamples: 1000
    data:
      radiography:
        source: null
        phantom: {size: 80, counts: {COVID: 130, Lung_Opacity: 160, Normal: 230, Viral Pneumonia: 100}}
    models:
      cnn:
        title: Small CNN
        input: {size: 48}
        trunk: {filters: [12, 32]}
        head: {pooling: average, batch_norm: true, dense: [], dropout: 0}
        training: {epochs: 16, batch_size: 16, learning_rate: 0.005, plateau: {patience: 2}}
        seeds: 1
      resnet50:
        title: Small ResNet
        input: {size: 64, channels: 1}
        trunk: {architecture: small_resnet, filters: [8, 24], tune: all}
        head: {dense: []}
        training: {epochs: 14, batch_size: 16, learning_rate: 0.005, plateau: {patience: 2}}
        balancing: [none, undersample, oversample]
        seeds: 1
      efficientnet:
        title: Small EfficientNet
        input: {size: 72, channels: 1}
        trunk: {architecture: small_efficientnet, filters: [8, 16, 32], tune: all}
        head: {batch_norm: false, dropout: 0.05}
        training: {epochs: 12, batch_size: 16, learning_rate: 0.01, plateau: {patience: 2}}
        balancing: [none]
        seeds: 1
    external:
      chexpert: null
      rsna: null
      second_phantom:
        # Seeds below 620 are the study's own, so the overlap check has ten copies to find.
        phantom: {size: 80, seed: 610, counts: {Viral Pneumonia: 30, COVID: 20, Normal: 40}}
        models: [efficientnet]
        classes:
          Normal: {ours: [Normal], theirs: [Normal]}
          Opacity: {ours: *abnormal, theirs: [COVID, Viral Pneumonia]}
    heatmaps: {faithfulness_images: 40, steps: 12, seeds: 1}
    deviations:
      - The images are a phantom, and the networks are small stand-ins trained from scratch with one seed.
      - A second phantom stands in for the external sets.
