# yaml-language-server: $schema=workload.schema.json
# The shop of scenarios.md.
name: shop
description: Customers who browse and buy, and reports on what they bought

variables: {customers: 20_000, products: 2_000, rate: 200}

schema:
  - {label: Customer, properties: id}
  - {label: Product, properties: id}

data:
  nodes:
    - {labels: Customer, count: $customers, properties: {id: {sequence: 1}, name: {string: [4, 10]}}}
    - {labels: Product, count: $products, properties: {id: {sequence: 1}, price: {float: [1, 500]}}}
  edges:
    - type: BOUGHT
      count: ${customers * 5}
      from: {label: Customer, id: {uniform: [1, $customers]}}
      to: {label: Product, id: {uniform: [1, $products]}}

parameters:
  customer: {uniform: [1, $customers]}
  product: {uniform: [1, $products]}

queries:
  shop:
    browse:
      cypher: "MATCH (c:Customer {id: $customer}) OPTIONAL MATCH (c)-[b:BOUGHT]->(p) RETURN c.name, count(b), max(p.price)"
      expect: {rows: 1}
    checkout:
      cypher: |
        MATCH (c:Customer {id: $customer}), (p:Product {id: $product})
        CREATE (c)-[:PLACED]->(:Order {id: $order, total: p.price})
      parameters: {order: {sequence: 1}}
    report:
      class: analytical
      cypher: |
        MATCH (:Customer)-[a:BOUGHT]->(p:Product)<-[b:BOUGHT]-(:Customer) WHERE a <> b
        RETURN p.id AS product, count(b) AS pairs ORDER BY pairs DESC, product LIMIT 10

scenarios:
  day:
    duration: 60s
    streams:
      front: {queries: {checkout: 1, browse: 9.5}, rate: $rate, workers: 16, require: [p99<20ms]}
      back: {queries: {report: 1}, workers: 2, think: 100ms, start: 20s}
