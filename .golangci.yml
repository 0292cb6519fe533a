version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gochecknoinits, gocritic, misspell, nilerr, unconvert, unparam, usetesting]
  settings:
    misspell:
      ignore-rules: [analyse, behaviour, colour]
    # Imports point down the table in docs/architecture.md. Each rule denies packages to all folders but those that it excepts.
    depguard:
      rules:
        report:
          files: ["!$test", "!${config-path}/{cmd,scripts,internal/testsupport,internal/report,internal/saving}/**"]
          deny:
            - {pkg: github.com/benchgraph/benchgraph/internal/report, desc: imports point down}
            - {pkg: github.com/benchgraph/benchgraph/internal/plan, desc: imports point down}
        bench:
          files: ["!$test", "!${config-path}/{cmd,scripts,internal/testsupport,internal/report,internal/bench}/**"]
          deny:
            - {pkg: github.com/benchgraph/benchgraph/internal/bench, desc: imports point down}
        parts:
          files: ["!$test", "!${config-path}/{cmd,scripts,internal/testsupport,internal/report,internal/bench,internal/remote,runners}/**"]
          deny:
            - {pkg: github.com/benchgraph/benchgraph/compare, desc: imports point down}
            - {pkg: github.com/benchgraph/benchgraph/internal/answers, desc: imports point down}
            - {pkg: github.com/benchgraph/benchgraph/internal/remote, desc: imports point down}
            - {pkg: github.com/benchgraph/benchgraph/internal/saving, desc: imports point down}
            - {pkg: github.com/benchgraph/benchgraph/runners, desc: imports point down}
        workloads:
          files: ["!$test", "!${config-path}/{cmd,scripts,internal/testsupport,internal/report,internal/bench,workloads,runners}/**"]
          deny:
            - {pkg: github.com/benchgraph/benchgraph/workloads, desc: imports point down}
        load:
          files: ["!$test", "!${config-path}/{cmd,scripts,internal/testsupport,internal/report,internal/bench,internal/remote,internal/loadflags,internal/shards}/**"]
          deny:
            - {pkg: github.com/benchgraph/benchgraph/internal/load$, desc: imports point down}
        evidence:
          files: ["!$test", "!${config-path}/{cmd,scripts,internal/testsupport,internal/report,internal/saving,internal/bench,runners}/**"]
          deny:
            - {pkg: github.com/benchgraph/benchgraph/internal/profile, desc: imports point down}
            - {pkg: github.com/benchgraph/benchgraph/internal/jvm, desc: imports point down}
        vendors:
          files: ["!$test", "!${config-path}/{scripts,internal/testsupport,runners/vendors,runners/anybolt}/**"]
          deny:
            - {pkg: github.com/benchgraph/benchgraph/runners/anybolt, desc: only runners/vendors names the vendors}
            - {pkg: github.com/benchgraph/benchgraph/runners/falkordb, desc: only runners/vendors names the vendors}
            - {pkg: github.com/benchgraph/benchgraph/runners/memgraph, desc: only runners/vendors names the vendors}
            - {pkg: github.com/benchgraph/benchgraph/runners/neo4j, desc: only runners/vendors names the vendors}
            - {pkg: github.com/benchgraph/benchgraph/runners/postgresql, desc: only runners/vendors names the vendors}
        light:
          files: ["!$test", "${config-path}/{compare,results,latency,internal/atomicfile,internal/fault,internal/phrase,internal/suggest,internal/textfile}/**"]
          list-mode: lax
          deny:
            - {pkg: github.com/benchgraph/benchgraph, desc: "results and compare link no driver, Docker or Kubernetes"}
          allow:
            - github.com/benchgraph/benchgraph/results
            - github.com/benchgraph/benchgraph/latency
            - github.com/benchgraph/benchgraph/internal/atomicfile
            - github.com/benchgraph/benchgraph/internal/fault
            - github.com/benchgraph/benchgraph/internal/phrase
            - github.com/benchgraph/benchgraph/internal/suggest
            - github.com/benchgraph/benchgraph/internal/textfile
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/benchgraph/benchgraph]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
