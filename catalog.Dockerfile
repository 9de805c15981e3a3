ARG OPM_IMAGE=quay.io/operator-framework/opm:v1.73.0

FROM ${OPM_IMAGE}
COPY catalog/zoperator /configs/zoperator
# With no profiler, it opens no port, so several catalogs can be built at once.
RUN ["/bin/opm", "serve", "/configs", "--cache-dir=/tmp/cache", "--cache-only", "--pprof-addr="]
LABEL operators.operatorframework.io.index.configs.v1=/configs
ENTRYPOINT ["/bin/opm"]
CMD ["serve", "/configs", "--cache-dir=/tmp/cache"]
