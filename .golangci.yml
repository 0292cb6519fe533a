version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gochecknoinits, gocritic, misspell, nilerr, unconvert, unparam, usetesting]
  settings:
    misspell:
      ignore-rules: [analyse, behaviour, colour]
    # Imports point down the table in docs/architecture.md: each rule names what a package may import.
    depguard:
      rules:
        report:
          files: ["${config-path}/internal/report/**", "!$test"]
          list-mode: lax
          deny: &ours [{pkg: github.com/benchgraph/benchgraph, desc: imports point down}]
          allow:
            - github.com/benchgraph/benchgraph/internal/bench
            - github.com/benchgraph/benchgraph/compare
            - github.com/benchgraph/benchgraph/results
            - github.com/benchgraph/benchgraph/runners
            - github.com/benchgraph/benchgraph/internal/load
            - github.com/benchgraph/benchgraph/latency
            - github.com/benchgraph/benchgraph/internal/progress
            - github.com/benchgraph/benchgraph/internal
            - github.com/benchgraph/benchgraph/results
        compare:
          files: ["${config-path}/compare/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/benchgraph/benchgraph/results
            - github.com/benchgraph/benchgraph/internal/load
            - github.com/benchgraph/benchgraph/internal
            - github.com/benchgraph/benchgraph/results
        plan:
          files: ["${config-path}/internal/plan/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/benchgraph/benchgraph/internal
            - github.com/benchgraph/benchgraph/results
        bench:
          files: ["${config-path}/internal/bench/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/benchgraph/benchgraph/internal/answers
            - github.com/benchgraph/benchgraph/results
            - github.com/benchgraph/benchgraph/internal/remote
            - github.com/benchgraph/benchgraph/runners
            - github.com/benchgraph/benchgraph/workloads
            - github.com/benchgraph/benchgraph/internal/load
            - github.com/benchgraph/benchgraph/querygen
            - github.com/benchgraph/benchgraph/internal/database
            - github.com/benchgraph/benchgraph/internal/progress
            - github.com/benchgraph/benchgraph/internal
            - github.com/benchgraph/benchgraph/results
        answers:
          files: ["${config-path}/internal/answers/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/benchgraph/benchgraph/internal/cypher
            - github.com/benchgraph/benchgraph/internal/database
            - github.com/benchgraph/benchgraph/internal
            - github.com/benchgraph/benchgraph/results
        results:
          files: ["${config-path}/results/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/benchgraph/benchgraph/results
            - github.com/benchgraph/benchgraph/runners
            - github.com/benchgraph/benchgraph/internal/load
            - github.com/benchgraph/benchgraph/latency
            - github.com/benchgraph/benchgraph/internal/database
            - github.com/benchgraph/benchgraph/internal
            - github.com/benchgraph/benchgraph/results
        remote:
          files: ["${config-path}/internal/remote/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/benchgraph/benchgraph/internal/remote
            - github.com/benchgraph/benchgraph/runners
            - github.com/benchgraph/benchgraph/internal/load
            - github.com/benchgraph/benchgraph/latency
            - github.com/benchgraph/benchgraph/internal/database
            - github.com/benchgraph/benchgraph/internal/progress
            - github.com/benchgraph/benchgraph/internal
            - github.com/benchgraph/benchgraph/results
        runners:
          files: ["${config-path}/runners/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/benchgraph/benchgraph/internal/database
            - github.com/benchgraph/benchgraph/internal/progress
            - github.com/benchgraph/benchgraph/internal
            - github.com/benchgraph/benchgraph/results
        workloads:
          files: ["${config-path}/workloads/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/benchgraph/benchgraph/workloads
            - github.com/benchgraph/benchgraph/querygen
            - github.com/benchgraph/benchgraph/internal/cypher
            - github.com/benchgraph/benchgraph/internal/database
            - github.com/benchgraph/benchgraph/internal/protocols/bolt
            - github.com/benchgraph/benchgraph/internal/progress
            - github.com/benchgraph/benchgraph/internal
            - github.com/benchgraph/benchgraph/results
        load:
          files: ["${config-path}/internal/load/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/benchgraph/benchgraph/internal/load
            - github.com/benchgraph/benchgraph/querygen
            - github.com/benchgraph/benchgraph/latency
            - github.com/benchgraph/benchgraph/internal/cypher
            - github.com/benchgraph/benchgraph/internal/database
            - github.com/benchgraph/benchgraph/internal/protocols/bolt
            - github.com/benchgraph/benchgraph/internal
            - github.com/benchgraph/benchgraph/results
        querygen:
          files: ["${config-path}/querygen/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/benchgraph/benchgraph/internal/database
            - github.com/benchgraph/benchgraph/internal/protocols/bolt
            - github.com/benchgraph/benchgraph/internal
            - github.com/benchgraph/benchgraph/results
        latency:
          files: ["${config-path}/latency/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/benchgraph/benchgraph/internal
            - github.com/benchgraph/benchgraph/results
        cypher:
          files: ["${config-path}/internal/cypher/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/benchgraph/benchgraph/internal/database
            - github.com/benchgraph/benchgraph/internal
            - github.com/benchgraph/benchgraph/results
        database:
          files: ["${config-path}/internal/database/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/benchgraph/benchgraph/internal
            - github.com/benchgraph/benchgraph/results
        bolt:
          files: ["${config-path}/internal/protocols/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/benchgraph/benchgraph/internal
            - github.com/benchgraph/benchgraph/results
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
