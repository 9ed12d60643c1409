rule audit:
    input:
        manifest=FILES.manifest("{data}"),
        thumbnails=FILES.thumbnails("{data}"),
        split=FILES.split("{data}"),
        copies=FILES.copies("{data}"),
    output:
        findings=FILES.audit("{data}"),
    log:
        FILES.log("audit-{data}"),
    resources:
        **FOR_FILES,
    params:
        seed=seed,
        watch_code=code_fingerprint("audit"),
    run:
        run_job(locals())


rule blanking:
    input:
        store=lambda w: tested_images(w)["store"],
        manifest=lambda w: files(w).manifest(study(w).data_of(model_name(w))),
        predictions=FILES.predictions("{run}"),
        model=FILES.model("{run}"),
    output:
        blanked=FILES.blanked("{run}"),
    log:
        FILES.log("blanking-{run}"),
    threads: study_threads
    resources:
        **FOR_PREDICTING,
    params:
        seed=seed,
        threads=study_threads,
        watch_code=code_fingerprint("blanking"),
    run:
        run_job(locals())


rule tables:
    input:
        watch_results=stored_results,
    output:
        tables=report(directory(FILES.tables), patterns=["{name}.csv"], **shelf("Tables")),
        printed=FILES.printed,
        claims=FILES.claims,
        settings=FILES.settings,
    log:
        FILES.log("tables"),
    resources:
        **FOR_FILES,
    params:
        study=lambda w: dump(study(w), exclude={"figures", *PROSE}),
        unavailable=lambda w: PLAN[w.study].unavailable,
        watch_code=code_fingerprint("tables"),
    run:
        run_job(locals())


rule figures:
    input:
        watch_results=stored_results,
        watch_images=stores,
    output:
        figures=report(directory(FILES.figures), patterns=["{name}.png"], **shelf("Figures")),
    log:
        FILES.log("figures"),
    resources:
        **FOR_FILES,
    params:
        study=lambda w: dump(study(w), exclude={"tables", "claims", *PROSE}),
        unavailable=lambda w: PLAN[w.study].unavailable,
        watch_code=code_fingerprint("figures"),
    run:
        run_job(locals())


rule report:
    input:
        claims=FILES.claims,
        printed=FILES.printed,
        figures=FILES.figures,
        watch_tables=FILES.tables,
        watch_audits=audit_results,
        watch_images=stores,
    output:
        report=report(FILES.report, **shelf("Report", "report")),
        audits=directory(FILES.audits),
        private=directory(FILES.keys),
        entry=FILES.entry,
    log:
        FILES.log("report"),
    resources:
        **FOR_FILES,
    params:
        study=lambda w: dump(study(w), exclude={"scales"}),
        unavailable=lambda w: PLAN[w.study].unavailable,
        watch_code=code_fingerprint("report"),
    run:
        run_job(locals())


rule index:
    input:
        watch_reports=reports,
    output:
        index="{scale}/index.html",
    log:
        "{scale}/index.log",
    localrule: True
    params:
        watch_code=code_fingerprint("index"),
    run:
        run_job(locals())


rule check:
    input:
        claims=[Folder(Path(planned.scale, name)).claims for name, planned in PLAN.items()],
    log:
        "check.log",
    localrule: True
    params:
        reference=str(REFERENCE),
    run:
        run_job(locals())
