rule tables:
    input:
        watch_results=stored_results,
    output:
        tables=directory(FILES.tables),
        printed=FILES.printed,
        claims=FILES.claims,
    log:
        FILES.log("tables"),
    params:
        study=lambda w: dump(study(w), exclude={"figures", *PROSE}),
        unavailable=lambda w: PLAN[w.study].unavailable,
        watch_code=code_fingerprint("tables"),
    run:
        run_job(locals())


rule figures:
    input:
        watch_results=stored_results,
        watch_images=lambda w: [files(w).store(data, view) for data, view in views(w)],
    output:
        figures=directory(FILES.figures),
    log:
        FILES.log("figures"),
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
    output:
        report=FILES.report,
        entry=FILES.entry,
    log:
        FILES.log("report"),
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
    params:
        watch_code=code_fingerprint("index"),
    run:
        run_job(locals())
