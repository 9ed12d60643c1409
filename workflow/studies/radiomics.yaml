title: Pixel saliency for models of texture statistics
citation: >-
  Davydko, CEUR Workshop Proceedings 3793, paper 43: a research plan, whose preliminary results are those of Davydko,
  Pavlov, Biecek and Longo, "SRFAMap", 2024, doi:10.1007/978-3-031-63803-9_1
seed: 42
threads: 4

data:
  tuberculosis: {source: shenzhen, classes: [normal, tuberculosis]}
  covid: {source: covidx, classes: [negative, positive]}
  breast: {source: cancer_net_bca, classes: [no pCR, pCR], split: {folds: 5}}

texture_search:
  vary: {levels: [32, 64, 256], distances: [[1], [1, 2, 3]], radius: [1, 3], threshold: [0, 2]}

models:
  tuberculosis_mlp: &mlp
    title: Shenzhen, MLP on features
    data: tuberculosis
    input: {size: 256, channels: 1}
    texture: {form: features}
    head: {dense: [128, 128, 128, 128], dropout: 0.2, drop_features: false}
    training: {epochs: 200, learning_rate: 0.0001, monitor: f1, patience: 10}
    seeds: 3
  tuberculosis_resnet_matrices: &resnet_matrices
    <<: *mlp
    title: Shenzhen, ResNet-50 on matrices
    texture: {form: matrices}
    trunk: &resnet {architecture: resnet50, pretrained: false}
    head: {pooling: flatten}
  tuberculosis_vgg_matrices: &vgg_matrices {<<: *resnet_matrices, title: "Shenzhen, VGG16 on matrices", trunk: &vgg {architecture: vgg16, pretrained: false}}
  tuberculosis_efficientnet_matrices: &efficientnet_matrices
    <<: *resnet_matrices
    title: Shenzhen, EfficientNetB0 on matrices
    trunk: &efficientnet {architecture: efficientnet_b0, pretrained: false}
  tuberculosis_resnet_pixels: &resnet_pixels {<<: *mlp, title: "Shenzhen, ResNet-50 on pixels", texture: null, trunk: *resnet, head: {}}
  tuberculosis_vgg_pixels: &vgg_pixels {<<: *resnet_pixels, title: "Shenzhen, VGG16 on pixels", trunk: *vgg}
  tuberculosis_efficientnet_pixels: &efficientnet_pixels {<<: *resnet_pixels, title: "Shenzhen, EfficientNetB0 on pixels", trunk: *efficientnet}
  covid_mlp: {<<: *mlp, title: "COVID, MLP on features", data: covid}
  covid_resnet_matrices: {<<: *resnet_matrices, title: "COVID, ResNet-50 on matrices", data: covid}
  covid_vgg_matrices: {<<: *vgg_matrices, title: "COVID, VGG16 on matrices", data: covid}
  covid_efficientnet_matrices: {<<: *efficientnet_matrices, title: "COVID, EfficientNetB0 on matrices", data: covid}
  covid_resnet_pixels: {<<: *resnet_pixels, title: "COVID, ResNet-50 on pixels", data: covid}
  covid_vgg_pixels: {<<: *vgg_pixels, title: "COVID, VGG16 on pixels", data: covid}
  covid_efficientnet_pixels: {<<: *efficientnet_pixels, title: "COVID, EfficientNetB0 on pixels", data: covid}
  breast_mlp: {<<: *mlp, title: "Tumours, MLP on features", data: breast}
  breast_resnet_matrices: {<<: *resnet_matrices, title: "Tumours, ResNet-50 on matrices", data: breast}
  breast_vgg_matrices: {<<: *vgg_matrices, title: "Tumours, VGG16 on matrices", data: breast}
  breast_efficientnet_matrices: {<<: *efficientnet_matrices, title: "Tumours, EfficientNetB0 on matrices", data: breast}
  breast_resnet_pixels: {<<: *resnet_pixels, title: "Tumours, ResNet-50 on pixels", data: breast}
  breast_vgg_pixels: {<<: *vgg_pixels, title: "Tumours, VGG16 on pixels", data: breast}
  breast_efficientnet_pixels: {<<: *efficientnet_pixels, title: "Tumours, EfficientNetB0 on pixels", data: breast}

heatmaps:
  models: [tuberculosis_resnet_pixels, tuberculosis_vgg_pixels, tuberculosis_efficientnet_pixels, covid_resnet_pixels, covid_vgg_pixels, covid_efficientnet_pixels, breast_resnet_pixels, breast_vgg_pixels, breast_efficientnet_pixels]
  methods: {integrated_gradients: {}, deeplift: {}, gradcam: {}}
  images: 500
  faithfulness: [increase_in_confidence, average_drop, insertion_correlation, deletion_correlation]
  also:
    features:
      models: [tuberculosis_mlp, covid_mlp, breast_mlp]
      methods: &mapped
        ig_whole: {method: integrated_gradients, mapping: whole, title: "Integrated Gradients, whole"}
        ig_conserving: {method: integrated_gradients, title: "Integrated Gradients, conserving"}
        deeplift_whole: {method: deeplift, mapping: whole, title: "DeepLIFT, whole"}
        deeplift_conserving: {method: deeplift, title: "DeepLIFT, conserving"}
    matrices:
      models: [tuberculosis_resnet_matrices, tuberculosis_vgg_matrices, tuberculosis_efficientnet_matrices, covid_resnet_matrices, covid_vgg_matrices, covid_efficientnet_matrices, breast_resnet_matrices, breast_vgg_matrices, breast_efficientnet_matrices]
      methods:
        <<: *mapped
        gradcam_whole: {method: gradcam, mapping: whole, title: "Grad-CAM, whole"}
        gradcam_conserving: {method: gradcam, title: "Grad-CAM, conserving"}

report: {models: [tuberculosis_mlp, covid_mlp, breast_mlp]}

tables:
  hypothesis:
    kind: mapped
    metrics: [increase_in_confidence, average_drop, insertion_correlation, deletion_correlation]
    caption: >-
      The hypothesis. Each pixel map, with matrices recomputed from the changed image, against the direct attribution
      of matrix cells: paired t-tests over groups, Holm-adjusted. "Whole" is the author's rule.
  faithfulness:
    kind: heatmaps
    metrics: [increase_in_confidence, average_drop, sparsity, insertion_correlation, deletion_correlation, residual]
    caption: >-
      Faithfulness of the pixel maps beside the controls. A map of low sparsity hides little, and so drops little. The
      last column is the share of the attribution's size that no pixel can be given.
  lesions: {kind: heatmaps, metrics: [iou, share_inside, hit_rate], regions: [lesion], caption: "The pixel maps against annotated lesions."}
  controls: {kind: heatmap_tests, against: [random], metrics: [deletion_correlation, share_inside], regions: [lesion], caption: "Each map minus a random one: paired t-tests over groups, Holm-adjusted."}

figures:
  figure1_matrices: &gallery
    kind: heatmap_gallery
    models: [tuberculosis_resnet_matrices, covid_resnet_matrices]
    caption: "Figure 1's result. Attributions of matrix cells mapped to pixels, on random test images. Blue outlines are annotated lesions."
  figure2_features: {<<: *gallery, models: [tuberculosis_mlp, covid_mlp], caption: "Figure 2's result. The same through the 64 features."}
  heatmap_gallery: {<<: *gallery, models: [tuberculosis_resnet_pixels, covid_resnet_pixels], caption: "The baseline: maps of a network that sees the pixels."}
  heatmap_scores:
    kind: heatmap_scores
    models: [tuberculosis_mlp, tuberculosis_resnet_matrices, covid_mlp, covid_resnet_matrices, breast_mlp, breast_resnet_matrices]
    metrics: [increase_in_confidence, average_drop, insertion_correlation, deletion_correlation]
    caption: "Faithfulness of the mapped attributions beside the controls, with 95% intervals."

# The paper gives ranges: a margin is half the range plus 0.05. Equal accuracy is held to the sampling error of 100
# Shenzhen test images, and the hypothesis, for the author's rule, to 0.1. Lower is better for Average Drop.
claims:
  - {claim: "Shenzhen: Increase in Confidence is 50 to 80% (preliminary results)", of: {model: tuberculosis_resnet_matrices, method: ig_whole, metric: increase_in_confidence}, paper: 0.65, margin: 0.2}
  - {claim: "Shenzhen: Average Drop is 10 to 38% (preliminary results)", of: {model: tuberculosis_resnet_matrices, method: ig_whole, metric: average_drop}, paper: 0.24, margin: 0.19}
  - {claim: "Shenzhen: ResNet-50 is as accurate on matrices as on pixels (preliminary results)", of: {model: tuberculosis_resnet_matrices, metric: accuracy}, matches: {model: tuberculosis_resnet_pixels, metric: accuracy}, margin: 0.07}
  - {claim: "Shenzhen: ResNet-50 is as good in F1 on matrices as on pixels (preliminary results)", of: {model: tuberculosis_resnet_matrices, metric: f1}, matches: {model: tuberculosis_resnet_pixels, metric: f1}, margin: 0.07}
  - {claim: "Shenzhen, ResNet-50 on matrices, Integrated Gradients: the pixel map is as good as the direct attribution in Increase in Confidence", of: {model: tuberculosis_resnet_matrices, method: ig_whole, metric: increase_in_confidence}, matches: {model: tuberculosis_resnet_matrices, method: ig_whole, metric: increase_in_confidence, direct: true}, margin: 0.1}
  - {claim: "Shenzhen, ResNet-50 on matrices, Integrated Gradients: the pixel map is as good as the direct attribution in Average Drop", of: {model: tuberculosis_resnet_matrices, method: ig_whole, metric: average_drop, direct: true}, matches: {model: tuberculosis_resnet_matrices, method: ig_whole, metric: average_drop}, margin: 0.1}
  - {claim: "Shenzhen, ResNet-50 on matrices, Integrated Gradients: the pixel map is as good as the direct attribution in Insertion Correlation", of: {model: tuberculosis_resnet_matrices, method: ig_whole, metric: insertion_correlation}, matches: {model: tuberculosis_resnet_matrices, method: ig_whole, metric: insertion_correlation, direct: true}, margin: 0.1}
  - {claim: "Shenzhen, ResNet-50 on matrices, Integrated Gradients: the pixel map is as good as the direct attribution in Deletion Correlation", of: {model: tuberculosis_resnet_matrices, method: ig_whole, metric: deletion_correlation}, matches: {model: tuberculosis_resnet_matrices, method: ig_whole, metric: deletion_correlation, direct: true}, margin: 0.1}
  - {claim: "Shenzhen, ResNet-50 on matrices, DeepLIFT: the pixel map is as good as the direct attribution in Increase in Confidence", of: {model: tuberculosis_resnet_matrices, method: deeplift_whole, metric: increase_in_confidence}, matches: {model: tuberculosis_resnet_matrices, method: deeplift_whole, metric: increase_in_confidence, direct: true}, margin: 0.1}
  - {claim: "Shenzhen, ResNet-50 on matrices, DeepLIFT: the pixel map is as good as the direct attribution in Average Drop", of: {model: tuberculosis_resnet_matrices, method: deeplift_whole, metric: average_drop, direct: true}, matches: {model: tuberculosis_resnet_matrices, method: deeplift_whole, metric: average_drop}, margin: 0.1}
  - {claim: "Shenzhen, ResNet-50 on matrices, DeepLIFT: the pixel map is as good as the direct attribution in Insertion Correlation", of: {model: tuberculosis_resnet_matrices, method: deeplift_whole, metric: insertion_correlation}, matches: {model: tuberculosis_resnet_matrices, method: deeplift_whole, metric: insertion_correlation, direct: true}, margin: 0.1}
  - {claim: "Shenzhen, ResNet-50 on matrices, DeepLIFT: the pixel map is as good as the direct attribution in Deletion Correlation", of: {model: tuberculosis_resnet_matrices, method: deeplift_whole, metric: deletion_correlation}, matches: {model: tuberculosis_resnet_matrices, method: deeplift_whole, metric: deletion_correlation, direct: true}, margin: 0.1}
  - {claim: "Shenzhen, ResNet-50 on matrices, Grad-CAM: the pixel map is as good as the direct attribution in Increase in Confidence", of: {model: tuberculosis_resnet_matrices, method: gradcam_whole, metric: increase_in_confidence}, matches: {model: tuberculosis_resnet_matrices, method: gradcam_whole, metric: increase_in_confidence, direct: true}, margin: 0.1}
  - {claim: "Shenzhen, ResNet-50 on matrices, Grad-CAM: the pixel map is as good as the direct attribution in Average Drop", of: {model: tuberculosis_resnet_matrices, method: gradcam_whole, metric: average_drop, direct: true}, matches: {model: tuberculosis_resnet_matrices, method: gradcam_whole, metric: average_drop}, margin: 0.1}
  - {claim: "Shenzhen, ResNet-50 on matrices, Grad-CAM: the pixel map is as good as the direct attribution in Insertion Correlation", of: {model: tuberculosis_resnet_matrices, method: gradcam_whole, metric: insertion_correlation}, matches: {model: tuberculosis_resnet_matrices, method: gradcam_whole, metric: insertion_correlation, direct: true}, margin: 0.1}
  - {claim: "Shenzhen, ResNet-50 on matrices, Grad-CAM: the pixel map is as good as the direct attribution in Deletion Correlation", of: {model: tuberculosis_resnet_matrices, method: gradcam_whole, metric: deletion_correlation}, matches: {model: tuberculosis_resnet_matrices, method: gradcam_whole, metric: deletion_correlation, direct: true}, margin: 0.1}
  - {claim: "Shenzhen, MLP, Integrated Gradients: the pixel map is as good as the direct attribution in Increase in Confidence", of: {model: tuberculosis_mlp, method: ig_whole, metric: increase_in_confidence}, matches: {model: tuberculosis_mlp, method: ig_whole, metric: increase_in_confidence, direct: true}, margin: 0.1}
  - {claim: "Shenzhen, MLP, Integrated Gradients: the pixel map is as good as the direct attribution in Average Drop", of: {model: tuberculosis_mlp, method: ig_whole, metric: average_drop, direct: true}, matches: {model: tuberculosis_mlp, method: ig_whole, metric: average_drop}, margin: 0.1}
  - {claim: "Shenzhen, MLP, Integrated Gradients: the pixel map is as good as the direct attribution in Insertion Correlation", of: {model: tuberculosis_mlp, method: ig_whole, metric: insertion_correlation}, matches: {model: tuberculosis_mlp, method: ig_whole, metric: insertion_correlation, direct: true}, margin: 0.1}
  - {claim: "Shenzhen, MLP, Integrated Gradients: the pixel map is as good as the direct attribution in Deletion Correlation", of: {model: tuberculosis_mlp, method: ig_whole, metric: deletion_correlation}, matches: {model: tuberculosis_mlp, method: ig_whole, metric: deletion_correlation, direct: true}, margin: 0.1}
  - {claim: "Shenzhen, MLP, DeepLIFT: the pixel map is as good as the direct attribution in Increase in Confidence", of: {model: tuberculosis_mlp, method: deeplift_whole, metric: increase_in_confidence}, matches: {model: tuberculosis_mlp, method: deeplift_whole, metric: increase_in_confidence, direct: true}, margin: 0.1}
  - {claim: "Shenzhen, MLP, DeepLIFT: the pixel map is as good as the direct attribution in Average Drop", of: {model: tuberculosis_mlp, method: deeplift_whole, metric: average_drop, direct: true}, matches: {model: tuberculosis_mlp, method: deeplift_whole, metric: average_drop}, margin: 0.1}
  - {claim: "Shenzhen, MLP, DeepLIFT: the pixel map is as good as the direct attribution in Insertion Correlation", of: {model: tuberculosis_mlp, method: deeplift_whole, metric: insertion_correlation}, matches: {model: tuberculosis_mlp, method: deeplift_whole, metric: insertion_correlation, direct: true}, margin: 0.1}
  - {claim: "Shenzhen, MLP, DeepLIFT: the pixel map is as good as the direct attribution in Deletion Correlation", of: {model: tuberculosis_mlp, method: deeplift_whole, metric: deletion_correlation}, matches: {model: tuberculosis_mlp, method: deeplift_whole, metric: deletion_correlation, direct: true}, margin: 0.1}

  - {claim: "COVID: Increase in Confidence is 50 to 80% (preliminary results)", of: {model: covid_resnet_matrices, method: ig_whole, metric: increase_in_confidence}, paper: 0.65, margin: 0.2}
  - {claim: "COVID: Average Drop is 10 to 38% (preliminary results)", of: {model: covid_resnet_matrices, method: ig_whole, metric: average_drop}, paper: 0.24, margin: 0.19}
  - {claim: "COVID: ResNet-50 is as accurate on matrices as on pixels (preliminary results)", of: {model: covid_resnet_matrices, metric: accuracy}, matches: {model: covid_resnet_pixels, metric: accuracy}, margin: 0.07}
  - {claim: "COVID: ResNet-50 is as good in F1 on matrices as on pixels (preliminary results)", of: {model: covid_resnet_matrices, metric: f1}, matches: {model: covid_resnet_pixels, metric: f1}, margin: 0.07}
  - {claim: "COVID, ResNet-50 on matrices, Integrated Gradients: the pixel map is as good as the direct attribution in Increase in Confidence", of: {model: covid_resnet_matrices, method: ig_whole, metric: increase_in_confidence}, matches: {model: covid_resnet_matrices, method: ig_whole, metric: increase_in_confidence, direct: true}, margin: 0.1}
  - {claim: "COVID, ResNet-50 on matrices, Integrated Gradients: the pixel map is as good as the direct attribution in Average Drop", of: {model: covid_resnet_matrices, method: ig_whole, metric: average_drop, direct: true}, matches: {model: covid_resnet_matrices, method: ig_whole, metric: average_drop}, margin: 0.1}
  - {claim: "COVID, ResNet-50 on matrices, Integrated Gradients: the pixel map is as good as the direct attribution in Insertion Correlation", of: {model: covid_resnet_matrices, method: ig_whole, metric: insertion_correlation}, matches: {model: covid_resnet_matrices, method: ig_whole, metric: insertion_correlation, direct: true}, margin: 0.1}
  - {claim: "COVID, ResNet-50 on matrices, Integrated Gradients: the pixel map is as good as the direct attribution in Deletion Correlation", of: {model: covid_resnet_matrices, method: ig_whole, metric: deletion_correlation}, matches: {model: covid_resnet_matrices, method: ig_whole, metric: deletion_correlation, direct: true}, margin: 0.1}
  - {claim: "COVID, ResNet-50 on matrices, DeepLIFT: the pixel map is as good as the direct attribution in Increase in Confidence", of: {model: covid_resnet_matrices, method: deeplift_whole, metric: increase_in_confidence}, matches: {model: covid_resnet_matrices, method: deeplift_whole, metric: increase_in_confidence, direct: true}, margin: 0.1}
  - {claim: "COVID, ResNet-50 on matrices, DeepLIFT: the pixel map is as good as the direct attribution in Average Drop", of: {model: covid_resnet_matrices, method: deeplift_whole, metric: average_drop, direct: true}, matches: {model: covid_resnet_matrices, method: deeplift_whole, metric: average_drop}, margin: 0.1}
  - {claim: "COVID, ResNet-50 on matrices, DeepLIFT: the pixel map is as good as the direct attribution in Insertion Correlation", of: {model: covid_resnet_matrices, method: deeplift_whole, metric: insertion_correlation}, matches: {model: covid_resnet_matrices, method: deeplift_whole, metric: insertion_correlation, direct: true}, margin: 0.1}
  - {claim: "COVID, ResNet-50 on matrices, DeepLIFT: the pixel map is as good as the direct attribution in Deletion Correlation", of: {model: covid_resnet_matrices, method: deeplift_whole, metric: deletion_correlation}, matches: {model: covid_resnet_matrices, method: deeplift_whole, metric: deletion_correlation, direct: true}, margin: 0.1}
  - {claim: "COVID, ResNet-50 on matrices, Grad-CAM: the pixel map is as good as the direct attribution in Increase in Confidence", of: {model: covid_resnet_matrices, method: gradcam_whole, metric: increase_in_confidence}, matches: {model: covid_resnet_matrices, method: gradcam_whole, metric: increase_in_confidence, direct: true}, margin: 0.1}
  - {claim: "COVID, ResNet-50 on matrices, Grad-CAM: the pixel map is as good as the direct attribution in Average Drop", of: {model: covid_resnet_matrices, method: gradcam_whole, metric: average_drop, direct: true}, matches: {model: covid_resnet_matrices, method: gradcam_whole, metric: average_drop}, margin: 0.1}
  - {claim: "COVID, ResNet-50 on matrices, Grad-CAM: the pixel map is as good as the direct attribution in Insertion Correlation", of: {model: covid_resnet_matrices, method: gradcam_whole, metric: insertion_correlation}, matches: {model: covid_resnet_matrices, method: gradcam_whole, metric: insertion_correlation, direct: true}, margin: 0.1}
  - {claim: "COVID, ResNet-50 on matrices, Grad-CAM: the pixel map is as good as the direct attribution in Deletion Correlation", of: {model: covid_resnet_matrices, method: gradcam_whole, metric: deletion_correlation}, matches: {model: covid_resnet_matrices, method: gradcam_whole, metric: deletion_correlation, direct: true}, margin: 0.1}
  - {claim: "COVID, MLP, Integrated Gradients: the pixel map is as good as the direct attribution in Increase in Confidence", of: {model: covid_mlp, method: ig_whole, metric: increase_in_confidence}, matches: {model: covid_mlp, method: ig_whole, metric: increase_in_confidence, direct: true}, margin: 0.1}
  - {claim: "COVID, MLP, Integrated Gradients: the pixel map is as good as the direct attribution in Average Drop", of: {model: covid_mlp, method: ig_whole, metric: average_drop, direct: true}, matches: {model: covid_mlp, method: ig_whole, metric: average_drop}, margin: 0.1}
  - {claim: "COVID, MLP, Integrated Gradients: the pixel map is as good as the direct attribution in Insertion Correlation", of: {model: covid_mlp, method: ig_whole, metric: insertion_correlation}, matches: {model: covid_mlp, method: ig_whole, metric: insertion_correlation, direct: true}, margin: 0.1}
  - {claim: "COVID, MLP, Integrated Gradients: the pixel map is as good as the direct attribution in Deletion Correlation", of: {model: covid_mlp, method: ig_whole, metric: deletion_correlation}, matches: {model: covid_mlp, method: ig_whole, metric: deletion_correlation, direct: true}, margin: 0.1}
  - {claim: "COVID, MLP, DeepLIFT: the pixel map is as good as the direct attribution in Increase in Confidence", of: {model: covid_mlp, method: deeplift_whole, metric: increase_in_confidence}, matches: {model: covid_mlp, method: deeplift_whole, metric: increase_in_confidence, direct: true}, margin: 0.1}
  - {claim: "COVID, MLP, DeepLIFT: the pixel map is as good as the direct attribution in Average Drop", of: {model: covid_mlp, method: deeplift_whole, metric: average_drop, direct: true}, matches: {model: covid_mlp, method: deeplift_whole, metric: average_drop}, margin: 0.1}
  - {claim: "COVID, MLP, DeepLIFT: the pixel map is as good as the direct attribution in Insertion Correlation", of: {model: covid_mlp, method: deeplift_whole, metric: insertion_correlation}, matches: {model: covid_mlp, method: deeplift_whole, metric: insertion_correlation, direct: true}, margin: 0.1}
  - {claim: "COVID, MLP, DeepLIFT: the pixel map is as good as the direct attribution in Deletion Correlation", of: {model: covid_mlp, method: deeplift_whole, metric: deletion_correlation}, matches: {model: covid_mlp, method: deeplift_whole, metric: deletion_correlation, direct: true}, margin: 0.1}

  - {claim: "Tumours, ResNet-50 on matrices, Integrated Gradients: the pixel map is as good as the direct attribution in Increase in Confidence", of: {model: breast_resnet_matrices, method: ig_whole, metric: increase_in_confidence}, matches: {model: breast_resnet_matrices, method: ig_whole, metric: increase_in_confidence, direct: true}, margin: 0.1}
  - {claim: "Tumours, ResNet-50 on matrices, Integrated Gradients: the pixel map is as good as the direct attribution in Average Drop", of: {model: breast_resnet_matrices, method: ig_whole, metric: average_drop, direct: true}, matches: {model: breast_resnet_matrices, method: ig_whole, metric: average_drop}, margin: 0.1}
  - {claim: "Tumours, ResNet-50 on matrices, Integrated Gradients: the pixel map is as good as the direct attribution in Insertion Correlation", of: {model: breast_resnet_matrices, method: ig_whole, metric: insertion_correlation}, matches: {model: breast_resnet_matrices, method: ig_whole, metric: insertion_correlation, direct: true}, margin: 0.1}
  - {claim: "Tumours, ResNet-50 on matrices, Integrated Gradients: the pixel map is as good as the direct attribution in Deletion Correlation", of: {model: breast_resnet_matrices, method: ig_whole, metric: deletion_correlation}, matches: {model: breast_resnet_matrices, method: ig_whole, metric: deletion_correlation, direct: true}, margin: 0.1}
  - {claim: "Tumours, ResNet-50 on matrices, DeepLIFT: the pixel map is as good as the direct attribution in Increase in Confidence", of: {model: breast_resnet_matrices, method: deeplift_whole, metric: increase_in_confidence}, matches: {model: breast_resnet_matrices, method: deeplift_whole, metric: increase_in_confidence, direct: true}, margin: 0.1}
  - {claim: "Tumours, ResNet-50 on matrices, DeepLIFT: the pixel map is as good as the direct attribution in Average Drop", of: {model: breast_resnet_matrices, method: deeplift_whole, metric: average_drop, direct: true}, matches: {model: breast_resnet_matrices, method: deeplift_whole, metric: average_drop}, margin: 0.1}
  - {claim: "Tumours, ResNet-50 on matrices, DeepLIFT: the pixel map is as good as the direct attribution in Insertion Correlation", of: {model: breast_resnet_matrices, method: deeplift_whole, metric: insertion_correlation}, matches: {model: breast_resnet_matrices, method: deeplift_whole, metric: insertion_correlation, direct: true}, margin: 0.1}
  - {claim: "Tumours, ResNet-50 on matrices, DeepLIFT: the pixel map is as good as the direct attribution in Deletion Correlation", of: {model: breast_resnet_matrices, method: deeplift_whole, metric: deletion_correlation}, matches: {model: breast_resnet_matrices, method: deeplift_whole, metric: deletion_correlation, direct: true}, margin: 0.1}
  - {claim: "Tumours, ResNet-50 on matrices, Grad-CAM: the pixel map is as good as the direct attribution in Increase in Confidence", of: {model: breast_resnet_matrices, method: gradcam_whole, metric: increase_in_confidence}, matches: {model: breast_resnet_matrices, method: gradcam_whole, metric: increase_in_confidence, direct: true}, margin: 0.1}
  - {claim: "Tumours, ResNet-50 on matrices, Grad-CAM: the pixel map is as good as the direct attribution in Average Drop", of: {model: breast_resnet_matrices, method: gradcam_whole, metric: average_drop, direct: true}, matches: {model: breast_resnet_matrices, method: gradcam_whole, metric: average_drop}, margin: 0.1}
  - {claim: "Tumours, ResNet-50 on matrices, Grad-CAM: the pixel map is as good as the direct attribution in Insertion Correlation", of: {model: breast_resnet_matrices, method: gradcam_whole, metric: insertion_correlation}, matches: {model: breast_resnet_matrices, method: gradcam_whole, metric: insertion_correlation, direct: true}, margin: 0.1}
  - {claim: "Tumours, ResNet-50 on matrices, Grad-CAM: the pixel map is as good as the direct attribution in Deletion Correlation", of: {model: breast_resnet_matrices, method: gradcam_whole, metric: deletion_correlation}, matches: {model: breast_resnet_matrices, method: gradcam_whole, metric: deletion_correlation, direct: true}, margin: 0.1}
  - {claim: "Tumours, MLP, Integrated Gradients: the pixel map is as good as the direct attribution in Increase in Confidence", of: {model: breast_mlp, method: ig_whole, metric: increase_in_confidence}, matches: {model: breast_mlp, method: ig_whole, metric: increase_in_confidence, direct: true}, margin: 0.1}
  - {claim: "Tumours, MLP, Integrated Gradients: the pixel map is as good as the direct attribution in Average Drop", of: {model: breast_mlp, method: ig_whole, metric: average_drop, direct: true}, matches: {model: breast_mlp, method: ig_whole, metric: average_drop}, margin: 0.1}
  - {claim: "Tumours, MLP, Integrated Gradients: the pixel map is as good as the direct attribution in Insertion Correlation", of: {model: breast_mlp, method: ig_whole, metric: insertion_correlation}, matches: {model: breast_mlp, method: ig_whole, metric: insertion_correlation, direct: true}, margin: 0.1}
  - {claim: "Tumours, MLP, Integrated Gradients: the pixel map is as good as the direct attribution in Deletion Correlation", of: {model: breast_mlp, method: ig_whole, metric: deletion_correlation}, matches: {model: breast_mlp, method: ig_whole, metric: deletion_correlation, direct: true}, margin: 0.1}
  - {claim: "Tumours, MLP, DeepLIFT: the pixel map is as good as the direct attribution in Increase in Confidence", of: {model: breast_mlp, method: deeplift_whole, metric: increase_in_confidence}, matches: {model: breast_mlp, method: deeplift_whole, metric: increase_in_confidence, direct: true}, margin: 0.1}
  - {claim: "Tumours, MLP, DeepLIFT: the pixel map is as good as the direct attribution in Average Drop", of: {model: breast_mlp, method: deeplift_whole, metric: average_drop, direct: true}, matches: {model: breast_mlp, method: deeplift_whole, metric: average_drop}, margin: 0.1}
  - {claim: "Tumours, MLP, DeepLIFT: the pixel map is as good as the direct attribution in Insertion Correlation", of: {model: breast_mlp, method: deeplift_whole, metric: insertion_correlation}, matches: {model: breast_mlp, method: deeplift_whole, metric: insertion_correlation, direct: true}, margin: 0.1}
  - {claim: "Tumours, MLP, DeepLIFT: the pixel map is as good as the direct attribution in Deletion Correlation", of: {model: breast_mlp, method: deeplift_whole, metric: deletion_correlation}, matches: {model: breast_mlp, method: deeplift_whole, metric: deletion_correlation, direct: true}, margin: 0.1}
assumptions:
  - The paper is a plan, and its figures are diagrams. Its preliminary results are for tuberculosis; we test them on both X-ray sets.
  - >-
    Levels, distances, window and threshold are chosen for each data set and fold, by the validation AUC of a logistic
    regression on the 64 features. Black is background.
  - The CNNs see the five matrices as the channels of one picture of log counts, with long runs and large zones binned.
  - EfficientNet is B0. The MLP follows the author's later code. Shenzhen is split 70/15/15, and the MRI set into five folds.
  - Each MRI volume gives one slice, the one with most of its brightest voxels.
  - Integrated Gradients and DeepLIFT of texture models start from the matrices of four training images, as the features ignore scale.
  - The MLP has no convolution, and so no Grad-CAM.
  - The hypothesis asks for "the same or higher" in all four metrics; we read it as "no worse".

scales:
  paper: {}

  cpu:
    basis: stand-in
    threads: 1
    data:
      tuberculosis: null
      covid: {source: radiography, classes: [Normal, COVID], limit: 1100}
      breast: {source: mmotu, block: 3, classes: [benign, malignant], split: {folds: 3, validation: 0.3}}
    texture_search:
      vary: {levels: [32, 64], distances: [[1], [1, 2]]}
    models:
      covid_mlp: {input: {size: 128}, training: {epochs: 100}}
      covid_resnet_matrices: &short {input: {size: 128}, training: {epochs: 12}}
      covid_vgg_matrices: {<<: *short, seeds: 1}
      covid_efficientnet_matrices: &slow {input: {size: 128}, training: {epochs: 12, learning_rate: 0.001}, seeds: 1}
      covid_resnet_pixels: {<<: *short, input: {size: 64}}
      covid_vgg_pixels: {<<: *short, input: {size: 64}, seeds: 1}
      covid_efficientnet_pixels: {<<: *slow, input: {size: 64}}
      breast_mlp: &tumours {input: {size: 128, crop: {margin: 0}}, balancing: [oversample], training: {epochs: 100}, seeds: 1}
      breast_resnet_matrices: {<<: *tumours, training: {epochs: 12}}
      breast_resnet_pixels: {<<: *tumours, input: {size: 64, crop: {margin: 0}}, training: {epochs: 12}}
      breast_vgg_matrices: null
      breast_efficientnet_matrices: null
      breast_vgg_pixels: null
      breast_efficientnet_pixels: null
    heatmaps:
      methods: {integrated_gradients: {steps: 16}}
      images: 32
      steps: 10
      reference_images: 2
      also:
        matrices: {methods: {ig_whole: {steps: 8}, ig_conserving: {steps: 8}}}
    deviations:
      - >-
        COVID and Normal of the Radiography Database stand in for COVIDx, and cropped ovarian tumours in ultrasound,
        oversampled and in three folds of three file numbers a group, for the MRI set. Nothing stands in for Shenzhen.
      - Matrices come from 128 px images with at most 64 levels, and the baselines see 64 px. The tumours get the MLP and ResNet-50 only.
      - The CNNs train for at most 12 epochs, EfficientNetB0 at a rate of 0.001. Only the MLP and ResNet-50 on X-rays have three seeds.
      - 32 test images are explained, with 10 steps a curve. Integrated Gradients of a CNN takes 16 steps, or 8 from each of four baselines.

  demo:
    threads: 1
    precision: float32
    resamples: 1000
    data:
      tuberculosis: null
      breast: null
      covid: {source: null, classes: [plain, patch], phantom: {kind: texture, size: 64, counts: {plain: 130, patch: 130}}}
    texture_search:
      vary: {levels: [16, 32], distances: [[1]], radius: [1], threshold: [0]}
    models:
      covid_mlp:
        <<: &quick {input: {size: 64}, training: {epochs: 15, batch_size: 20, learning_rate: 0.003}, seeds: 1}
        title: MLP on features
        head: {dense: [32], dropout: 0}
      covid_resnet_matrices: &small {<<: *quick, title: Small CNN on matrices, trunk: {architecture: cnn, filters: [8, 16]}}
      covid_resnet_pixels: {<<: *small, title: Small CNN on pixels, head: {pooling: max}}
      covid_vgg_matrices: null
      covid_efficientnet_matrices: null
      covid_vgg_pixels: null
      covid_efficientnet_pixels: null
    heatmaps:
      images: 20
      steps: 6
      reference_images: 1
      also:
        features: &few_steps {methods: {ig_whole: {steps: 8}, ig_conserving: {steps: 8}}}
        matrices: *few_steps
    deviations:
      - The images are a phantom whose classes differ by one patch of texture, and a small CNN stands in for the three architectures.
