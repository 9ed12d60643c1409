# From the root of a checkout: conda env create -f envs/gpu.yaml
# CUDA's libraries come as wheels; the machine needs only NVIDIA's driver.
name: heatcheck-gpu
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pip: [--constraint=constraints.txt, "--editable=..[gpu,slurm]"]
