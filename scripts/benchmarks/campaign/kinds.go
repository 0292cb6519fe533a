//go:build linux

package main

import (
	"fmt"
	"strings"
)

// A kind is a command that the campaign breaks.
type kind struct {
	name string
	args []string
	// repetitions is how many a whole run saves, and count the successes of each. Zero is any number.
	repetitions int
	count       int64
}

func (k kind) isDuel() bool { return k.args[0] == "duel" }

const workload = `name: shop
variables: {key: id}
schema: [{label: Item, properties: [$key]}]
data:
  nodes: [{labels: Item, count: 20000, properties: {id: {sequence: 1}, price: {sequence: 7}}}]
parameters: {id: {uniform: [1, 20000]}}
queries:
  all:
    find: {cypher: "MATCH (i:Item {id: $id}) RETURN i.price", sql: 'SELECT price FROM "Item" WHERE id = $id'}
    sell: {cypher: "MATCH (i:Item {id: $id}) SET i.price = i.price + 1", sql: 'UPDATE "Item" SET price = price + 1 WHERE id = $id'}
scenarios:
  day:
    duration: 1s
    streams:
      front: {queries: {find: 9, sell: 1}, rate: 200, workers: 2}
      back: {queries: {find: 1}, start: 300ms}
`

// kinds have two repetitions of a read and of a write. The duel's head has lost an index, so that it is profiled too.
func kinds() []kind {
	const count = 1500
	run := "run --customer-workloads=../shop.yaml --repeat=2 --warm-up=hot --output=result.json "
	counted := fmt.Sprintf("shop --query-count=%d --num-workers-for-benchmark=2 --export-results=mgbench.json", count)
	return []kind{
		{"run", strings.Fields(run + counted), 4, count},
		{"scenario", strings.Fields(run + "--scenario=day"), 2, 0},
		{"profile", append(strings.Fields(run+counted), "--profile", "--on-window=sleep 1000"), 4, count},
		{"duel", strings.Fields("duel --customer-workloads=../shop.yaml shop --base= --head=var.key=price --single-threaded-runtime-sec=0.1 --budget=60s --threshold=30% --save=sides"), 0, 0},
	}
}
