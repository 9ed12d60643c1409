"""The typed, validated form of study files and of `config.yaml`.

Steps receive their own slice of these values, and Snakemake reruns a step when its slice changes. This
package is therefore left out of the steps' code fingerprints, and must hold no logic that shapes a result.
"""
