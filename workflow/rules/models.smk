rule features:
    input:
        unpack(training_images),
    output:
        features=FILES.features("{model}"),
    log:
        FILES.log("features-{model}"),
    priority: slowest_first
    threads: lambda w: study(w).threads
    params:
        network=trunk,
        seed=lambda w: study(w).seed,
        threads=lambda w: study(w).threads,
        watch_code=code_fingerprint("features"),
    run:
        run_job(locals())


rule train:
    input:
        unpack(training_inputs),
        split=lambda w: files(w).split(our_data(w)),
        provenance=lambda w: files(w).provenance(our_data(w)),
    output:
        model=FILES.model(RUN),
        predictions=FILES.predictions(RUN),
        history=FILES.history(RUN),
        summary=FILES.summary(RUN),
        timings=FILES.timings(RUN),
    log:
        FILES.log(f"train-{RUN}"),
    priority: slowest_first
    threads: lambda w: study(w).threads
    params:
        recipe=recipe,
        threads=lambda w: study(w).threads,
        checkpoints=lambda w: str(files(w).checkpoints(RUN.format(**w))),
        watch_code=code_fingerprint("train"),
    run:
        run_job(locals())


rule predict:
    input:
        model=FILES.model(RUN),
        store=lambda w: files(w).store(w.data, model(w).input.name),
        overlap=FILES.overlap("{data}"),
    output:
        predictions=FILES.external(RUN, "{data}"),
    log:
        FILES.log(f"predict-{RUN}-{{data}}"),
    priority: slowest_first
    threads: lambda w: study(w).threads
    params:
        view=lambda w: dump(model(w).input),
        threads=lambda w: study(w).threads,
        watch_code=code_fingerprint("predict"),
    run:
        run_job(locals())


rule explain:
    input:
        model=FILES.model(RUN),
        predictions=FILES.predictions(RUN),
        store=lambda w: training_images(w)["store"],
        manifest=lambda w: files(w).manifest(our_data(w)),
    output:
        scores=FILES.scores(RUN),
        maps=FILES.maps(RUN),
    log:
        FILES.log(f"explain-{RUN}"),
    priority: slowest_first
    threads: lambda w: study(w).threads
    params:
        settings=lambda w: dump(study(w).heatmaps, exclude={"seeds"}),
        seed=lambda w: study(w).seed,
        threads=lambda w: study(w).threads,
        watch_code=code_fingerprint("explain"),
    run:
        run_job(locals())
