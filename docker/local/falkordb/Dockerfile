# FalkorDB under the official image's contract, with its limits. ../build makes FILES from a module of this machine.
ARG FILES
FROM ${FILES}
COPY root /
ENV FALKORDB_ARGS="MAX_QUEUED_QUERIES 25 TIMEOUT 1000 RESULTSET_SIZE 10000" FALKORDB_DATA_PATH=/var/lib/falkordb/data
EXPOSE 6379
ENTRYPOINT ["/bin/entrypoint"]
