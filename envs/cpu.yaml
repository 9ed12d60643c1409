# From the root of a checkout: conda env create -f envs/cpu.yaml
name: heatcheck
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pip: [--constraint=constraints.txt, --editable=..]
