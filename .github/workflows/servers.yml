# Runs the runners' tests on the vendors' own images, which the main CI cannot pull.
name: Servers

on:
  workflow_dispatch:
  schedule:
    - cron: "17 4 * * 1"
  pull_request:
    paths: [runners/**, internal/database/**, internal/testsupport/testbed/**, .github/workflows/servers.yml]

permissions:
  contents: read

jobs:
  conformance:
    name: ${{ matrix.image }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        include:
          - {vendor: memgraph, image: "memgraph/memgraph:2.12.1"}
          - {vendor: memgraph, image: "memgraph/memgraph:2.14.1"}
          - {vendor: memgraph, image: "memgraph/memgraph:3.12.0"}
          - {vendor: memgraph, image: "memgraph/memgraph:latest"}
          - {vendor: neo4j, image: "neo4j:5.26.30"}
          - {vendor: neo4j, image: "neo4j:2026.08.1"}
          - {vendor: neo4j, image: "neo4j:latest"}
          - {vendor: falkordb, image: "falkordb/falkordb:v4.22.1"}
          - {vendor: falkordb, image: "falkordb/falkordb:latest"}
          - {vendor: postgresql, image: "postgres:15"}
          - {vendor: postgresql, image: "postgres:18.1"}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      # The job's user is not root and its kernel has cgroup v2, unlike the main CI's. The runner pulls the image itself.
      - run: go test -v -run "^TestConformance$/^$VENDOR$/^docker$" ./runners
        env:
          VENDOR: ${{ matrix.vendor }}
          BENCHGRAPH_TEST_DOCKER: "1"
          BENCHGRAPH_TEST_MEMGRAPH_IMAGE: ${{ matrix.image }}
          BENCHGRAPH_TEST_NEO4J_IMAGE: ${{ matrix.image }}
          BENCHGRAPH_TEST_FALKORDB_IMAGE: ${{ matrix.image }}
          BENCHGRAPH_TEST_POSTGRESQL_IMAGE: ${{ matrix.image }}
