"""Every rule runs this script, which calls the module of heatcheck.steps that has the rule's name."""

from heatcheck.steps.runner import run_job

run_job(snakemake)  # noqa: F821 - Snakemake defines it
