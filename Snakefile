from snakemake.utils import min_version

min_version("9.27")


configfile: Path(workflow.basedir) / "config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/resources.smk"


report: "workflow/report.rst"


workdir: OUT


if workflow.is_main_process and not workflow.dryrun:
    for name, planned in PLAN.items():
        check_cache(Path(planned.scale, name))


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
        restore_downloads(Path(planned.scale, name), planned.study.sets)
    ERRORS.unlink(missing_ok=True)
    local = [job for job in workflow.dag.needrun_jobs() if workflow.local_exec or job.is_local]
    start_server({job.rule.name for job in local} - {"all"}, GPUS)


onsuccess:
    for name, planned in PLAN.items():
        if (page := Folder(OUT / planned.scale / name).report).exists():
            say(f"Report: {page}")


onerror:
    if ERRORS.exists():
        say(ERRORS.read_text(encoding="utf-8"))
