# yaml-language-server: $schema=workload.schema.json
#
# A benchgraph workload. It runs as it is; change it into yours.
# The manual is docs/workloads.md in benchgraph's repository.

name: example
description: Customers who buy products

# Use a variable as $name, or within text as ${name} or "${name * 2}".
# A plan file or the command line can set them and sweep over them.
variables:
  hops: 2

# A variant is a named set of variables. The first is the default.
variants:
  small: {customers: 2_000, products: 200}
  large: {customers: 200_000, products: 20_000}

# Indexes and constraints, declared once for every vendor.
schema:
  - {label: Customer, properties: id}
  - {label: Product, properties: id}

# Generated data. For your own, use Cypher scripts or delimited files:
#   data: {cypher: dump.cypherl}
#   data: {nodes: {labels: Customer, files: customers.csv, columns: {id: int}}}
# Or replace variants, schema and data by a built-in graph:
#   dataset: social/small
data:
  nodes:
    - labels: Customer
      count: $customers
      properties:
        id: {sequence: 1}
        name: {string: [4, 10]}
        joined: {date: [2020-01-01, 2025-12-31]}
        credit: 100
    - labels: Product
      count: $products
      properties:
        id: {sequence: 1}
        price: {float: [1, 500]}
  edges:
    - type: BOUGHT
      count: ${customers * 3}
      from: {label: Customer, id: {uniform: [1, $customers]}}
      to: {label: Product, id: {uniform: [1, $products]}}

# Each query takes the parameters that its text uses. Values depend on the
# seed alone, so every vendor and every run gets the same ones.
parameters:
  customer: {uniform: [1, $customers]}
  product: {zipf: [1, $products]} # a few products get most of the traffic

queries:
  shop: # a group: the queries that a mix draws on
    customer_by_id:
      class: read # write, read, update, analytical or none
      weight: 3 # three times as frequent as another read
      cypher: |
        MATCH (c:Customer {id: $customer}) RETURN c.name, c.joined
      sql: | # for PostgreSQL, which skips the queries without one
        SELECT name, joined FROM "Customer" WHERE id = $customer
      expect: {rows: 1}

    buyers_of_product:
      class: read
      cypher: |
        MATCH (c:Customer)-[:BOUGHT]->(:Product {id: $product}) RETURN count(c) AS buyers
      parameters:
        # Values can come from the database, or from a file: {csv: products.csv}
        product:
          sample: MATCH (p:Product) WHERE p.price > 100 RETURN p.id

    buy:
      class: write
      cypher: |
        MATCH (c:Customer {id: $customer}), (p:Product {id: $product})
        CREATE (c)-[:BOUGHT {quantity: $quantity}]->(p)
      parameters:
        quantity: {choice: [1, 2, 5], weights: [80, 15, 5]}

    give_credit:
      class: update
      cypher: # several statements run in one transaction
        - "MATCH (c:Customer {id: $from}) SET c.credit = c.credit - 1"
        - "MATCH (c:Customer {id: $to}) SET c.credit = c.credit + 1"
      parameters:
        from, to: {distinct: [1, $customers]} # names in one key are drawn together
      expect:
        invariants: # must be true after the measurement
          - MATCH (c:Customer) RETURN sum(c.credit) = ${customers * 100}

    reach:
      class: analytical
      cypher: |
        MATCH (c:Customer {id: $customer})-[:BOUGHT*1..${hops}]-(other) WHERE other <> c
        RETURN count(DISTINCT other) AS reached
      memgraph: | # a text for one vendor
        MATCH (c:Customer {id: $customer})-[:BOUGHT *BFS 1..${hops}]-(other)
        RETURN count(other) AS reached
