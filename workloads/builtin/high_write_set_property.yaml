description: Rewrites twenty indexed properties on every node
variables: {nodes: 100_000, row: {sequence: 0}}

schema:
  - {label: Node}
  - {label: Node, properties: prop1}
  - {label: Node, properties: prop2}
  - {label: Node, properties: prop3}
  - {label: Node, properties: prop4}
  - {label: Node, properties: prop5}
  - {label: Node, properties: prop6}
  - {label: Node, properties: prop7}
  - {label: Node, properties: prop8}
  - {label: Node, properties: prop9}
  - {label: Node, properties: prop10}
  - {label: Node, properties: prop11}
  - {label: Node, properties: prop12}
  - {label: Node, properties: prop13}
  - {label: Node, properties: prop14}
  - {label: Node, properties: prop15}
  - {label: Node, properties: prop16}
  - {label: Node, properties: prop17}
  - {label: Node, properties: prop18}
  - {label: Node, properties: prop19}
  - {label: Node, properties: prop20}
data:
  nodes:
    - labels: Node
      count: $nodes
      properties:
        prop1: $row
        prop2: $row
        prop3: $row
        prop4: $row
        prop5: $row
        prop6: $row
        prop7: $row
        prop8: $row
        prop9: $row
        prop10: $row
        prop11: $row
        prop12: $row
        prop13: $row
        prop14: $row
        prop15: $row
        prop16: $row
        prop17: $row
        prop18: $row
        prop19: $row
        prop20: $row

defaults:
  class: update
  falkordb: {skip: "FalkorDB does not write a value that a property already has, and these are all alike"}
queries:
  test:
    write_20_attributes_set_property: |
      MATCH (n:Node) WITH n, n.prop1 AS first
      SET n.prop1 = n.prop2, n.prop2 = n.prop3, n.prop3 = n.prop4, n.prop4 = n.prop5, n.prop5 = n.prop6,
          n.prop6 = n.prop7, n.prop7 = n.prop8, n.prop8 = n.prop9, n.prop9 = n.prop10, n.prop10 = n.prop11,
          n.prop11 = n.prop12, n.prop12 = n.prop13, n.prop13 = n.prop14, n.prop14 = n.prop15, n.prop15 = n.prop16,
          n.prop16 = n.prop17, n.prop17 = n.prop18, n.prop18 = n.prop19, n.prop19 = n.prop20, n.prop20 = first
    write_20_attributes_set_properties: |
      MATCH (n:Node)
      SET n += {prop1: n.prop2, prop2: n.prop3, prop3: n.prop4, prop4: n.prop5, prop5: n.prop6,
                prop6: n.prop7, prop7: n.prop8, prop8: n.prop9, prop9: n.prop10, prop10: n.prop11,
                prop11: n.prop12, prop12: n.prop13, prop13: n.prop14, prop14: n.prop15, prop15: n.prop16,
                prop16: n.prop17, prop17: n.prop18, prop18: n.prop19, prop19: n.prop20, prop20: n.prop1}
