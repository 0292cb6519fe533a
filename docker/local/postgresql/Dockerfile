# PostgreSQL under the official image's contract: its programs are on PATH, and the entry point runs the one that it is given.
# ../build makes FILES from a server of this machine, and passes the folder of its programs.
ARG FILES
FROM ${FILES}
ARG PROGRAMS
COPY root /
ENV PATH=${PROGRAMS}:/bin PGDATA=/var/lib/postgresql/data
EXPOSE 5432
ENTRYPOINT ["/bin/entrypoint"]
CMD ["postgres"]
