rule segmenter:
    input:
        manifest=lambda w: files(w).manifest(segmenter(w).data),
        split=lambda w: files(w).split(segmenter(w).data),
    output:
        model=FILES.segmenter("{segmenter}"),
    log:
        FILES.log("segmenter-{segmenter}"),
    priority: 10_000
    threads: study_threads
    resources:
        **FOR_PREDICTING,
    params:
        settings=lambda w: dump(segmenter(w)),
        seed=training_seed,
        threads=study_threads,
        checkpoints=lambda w: str(files(w).checkpoints(w.segmenter)),
        watch_code=code_fingerprint("segmenter"),
    run:
        run_job(locals())


rule segment:
    input:
        unpack(lambda w: {"model": files(w).segmenter(w.segmenter)} if segmenter(w).method == "unet" else {}),
        manifest=FILES.manifest("{data}"),
    output:
        lungs=FILES.lungs("{data}", "{segmenter}"),
        dice=FILES.dice("{data}", "{segmenter}"),
    log:
        FILES.log("segment-{data}-{segmenter}"),
    threads: study_threads
    resources:
        **FOR_PREDICTING,
    params:
        size=lambda w: segmenter(w).size,
        threads=study_threads,
        watch_code=code_fingerprint("segment"),
    run:
        run_job(locals())
