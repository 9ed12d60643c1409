from snakemake.utils import min_version

min_version("9.27")


configfile: Path(workflow.basedir) / "config.yaml"


include: "workflow/rules/common.smk"


workdir: OUT


rule all:
    input:
        sorted({f"{planned.scale}/index.html" for planned in PLAN.values()}),
    localrule: True


include: "workflow/rules/data.smk"
include: "workflow/rules/lungs.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/report.smk"


onstart:
    for name, planned in PLAN.items():
        hold(f"{planned.scale}/{name}", wait=False)
    ERRORS.unlink(missing_ok=True)
    start_server({job.rule.name for job in workflow.dag.needrun_jobs()} - {"all"})


onsuccess:
    for name, planned in PLAN.items():
        if (page := Folder(OUT / planned.scale / name).report).exists():
            say(f"Report: {page}")


onerror:
    if ERRORS.exists():
        say(ERRORS.read_text(encoding="utf-8"))
