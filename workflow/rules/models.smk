rule features:
    input:
        store=lambda w: tested_images(w)["store"],
        watch_gate=ancient(FILES.gate),
    output:
        features=FILES.features("{model}"),
    log:
        FILES.log("features-{model}"),
    priority: slowest_first
    threads: study_threads
    resources:
        **FOR_PREDICTING,
    params:
        network=lambda w: trunk(model(w)),
        seed=training_seed,
        threads=study_threads,
        watch_code=code_fingerprint("features"),
    run:
        run_job(locals())


rule search:
    input:
        store=FILES.store("{data}", "{view}"),
        split=FILES.split("{data}"),
    output:
        search=FILES.search("{data}", "{view}"),
    log:
        FILES.log("search-{data}-{view}"),
    threads: 4
    resources:
        **FOR_FILES,
    params:
        settings=lambda w: dump(study(w).texture_search),
        folds=lambda w: images(w).split.folds,
        seed=seed,
        watch_code=code_fingerprint("search"),
    run:
        run_job(locals())


rule train:
    input:
        unpack(training_inputs),
    output:
        model=FILES.model("{run}"),
        predictions=FILES.predictions("{run}"),
        history=FILES.history("{run}"),
        summary=FILES.summary("{run}"),
        timings=FILES.timings("{run}"),
    log:
        FILES.log("train-{run}"),
    priority: slowest_first
    threads: study_threads
    resources:
        **FOR_TRAINING,
    params:
        recipe=recipe,
        threads=study_threads,
        checkpoints=lambda w: str(files(w).checkpoints(w.run)),
        watch_code=code_fingerprint("train"),
    run:
        run_job(locals())


rule predict:
    input:
        unpack(lambda w: tested_images(w, w.on)),
        model=FILES.model("{run}"),
    output:
        predictions=FILES.predictions("{run}", "{on}"),
    log:
        FILES.log("predict-{run}-{on}"),
    threads: study_threads
    resources:
        **FOR_PREDICTING,
    params:
        fold=fold,
        threads=study_threads,
        watch_code=code_fingerprint("predict"),
    run:
        run_job(locals())


rule pli:
    input:
        unpack(tested_images),
        model=FILES.model("{run}"),
    output:
        rules=FILES.rules("{run}"),
        with_rules=FILES.with_rules("{run}"),
        by_pli=FILES.predictions("{run}", "pli"),
        by_logistic=FILES.predictions("{run}", "logistic"),
    log:
        FILES.log("pli-{run}"),
    priority: slowest_first
    threads: study_threads
    resources:
        **FOR_EXPLAINING,
    params:
        settings=pli_settings,
        fold=fold,
        threads=study_threads,
        watch_code=code_fingerprint("pli"),
    run:
        run_job(locals())


rule explain:
    input:
        unpack(explain_inputs),
        model=FILES.model("{run}"),
    output:
        scores=FILES.scores("{run}", "{batch}"),
        maps=FILES.maps("{run}", "{batch}"),
        timings=FILES.map_timings("{run}", "{batch}"),
    log:
        FILES.log("explain-{run}-{batch}"),
    priority: slowest_first
    threads: study_threads
    resources:
        **FOR_EXPLAINING,
    params:
        settings=lambda w: dump(batch(w), exclude={"seeds", "models"}),
        controls=draws_controls,
        targets=targets,
        fold=fold,
        seed=seed,
        threads=study_threads,
        watch_code=code_fingerprint("explain"),
    run:
        run_job(locals())
