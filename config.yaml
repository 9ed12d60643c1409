# demo: synthetic images, offline, a few minutes. cpu: real images, reduced. paper: as published.
scale: demo

# Names from workflow/studies, or paths of your own study files. Empty means all built-in studies.
studies: []

# Copies of data sets that you already have, such as `radiography: /data/covid19-radiography`.
data: {}

out: results

# What `snakemake check` compares with: another results folder, or if empty the recorded runs.
reference:

# false keeps every job off the GPUs, and asks a cluster for none.
gpu: true
