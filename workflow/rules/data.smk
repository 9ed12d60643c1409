rule download:
    output:
        folder=directory(FILES.source("{data}")),
    log:
        FILES.log("download-{data}"),
    localrule: True
    params:
        source=lambda w: images(w).source,
        path=lambda w: own_copy(w)[0],
        phantom=lambda w: dump(images(w).phantom),
        watch_code=code_fingerprint("download"),
    run:
        run_job(locals())


rule manifest:
    input:
        source=FILES.source("{data}"),
    output:
        manifest=FILES.manifest("{data}"),
        thumbnails=FILES.thumbnails("{data}"),
        provenance=FILES.provenance("{data}"),
    log:
        FILES.log("manifest-{data}"),
    threads: 4
    resources:
        **FOR_FILES,
    params:
        reading=lambda w: dump(images(w).read),
        labels=lambda w: images(w).labels,
        limit=lambda w: images(w).limit,
        seed=seed,
        watch_files=lambda w: own_copy(w)[1],
        watch_code=code_fingerprint("manifest"),
    run:
        run_job(locals())


rule split:
    input:
        manifest=FILES.manifest("{data}"),
        thumbnails=FILES.thumbnails("{data}"),
    output:
        split=FILES.split("{data}"),
        copies=FILES.copies("{data}"),
    log:
        FILES.log("split-{data}"),
    resources:
        **FOR_FILES,
    params:
        shares=lambda w: dump(images(w).split),
        block=lambda w: images(w).block,
        seed=seed,
        watch_code=code_fingerprint("split"),
    run:
        run_job(locals())


rule overlap:
    input:
        manifest=FILES.manifest("{data}"),
        thumbnails=FILES.thumbnails("{data}"),
        our_manifest=lambda w: files(w).manifest(checked_against(w)),
        our_thumbnails=lambda w: files(w).thumbnails(checked_against(w)),
    output:
        overlap=FILES.overlap("{data}"),
    log:
        FILES.log("overlap-{data}"),
    resources:
        **FOR_FILES,
    params:
        comparable_patient_ids=lambda w: images(w).comparable_patient_ids,
        block=lambda w: images(w).block,
        watch_code=code_fingerprint("overlap"),
    run:
        run_job(locals())


rule preprocess:
    input:
        unpack(lambda w: lungs(w, w.data, view(w).mask)),
        manifest=FILES.manifest("{data}"),
    output:
        store=FILES.store("{data}", "{view}"),
        ssim=FILES.ssim("{data}", "{view}"),
    log:
        FILES.log("preprocess-{data}-{view}"),
    threads: 4
    resources:
        **FOR_FILES,
    params:
        # The number of channels does not shape the cache.
        view=lambda w: dump(view(w), exclude={"channels"}),
        watch_code=code_fingerprint("preprocess"),
    run:
        run_job(locals())


rule gate:
    input:
        ssim=lambda w: [files(w).ssim(data, view) for data, view in views(w)],
        watch_external=lambda w: [files(w).overlap(name) for name in externals(w)],
    output:
        # Kept when a later check fails: were it missing, every model would be trained again.
        passed=update(FILES.gate),
    log:
        FILES.log("gate"),
    localrule: True
    params:
        floors=lambda w: [study(w).data[data].ssim_floor for data, _ in views(w)],
        watch_code=code_fingerprint("gate"),
    run:
        run_job(locals())
