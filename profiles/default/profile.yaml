# Steps report their own progress, so Snakemake need not list every job's files.
quiet: [rules, host]
# After a kill, go on. Outputs are written whole, and training resumes from its checkpoint.
rerun-incomplete: true
# The Snakefile takes a lock of its own, which a kill cannot leave behind.
nolock: true
scheduler: greedy
# A rule only starts its step's process and waits for it, so it needs no Snakemake of its own.
force-use-threads: true
