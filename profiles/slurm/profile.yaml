executor: slurm
jobs: 50
latency-wait: 60
# A job that ran out of time or memory asks for more, and training goes on from its checkpoint.
retries: 2
# Name your own, unless the cluster's defaults will do:
# default-resources: {slurm_partition: gpu, slurm_account: mylab}
