# Never edit the files of this folder: they are what a release read.
name: metro
description: Every key of the format
variables:
  hops: 3
  any_stop: {uniform: [1, $stops]}
variants:
  large: {stops: 1_000}
  small: {stops: 12}
default: small
schema:
  - {label: Stop, properties: id}
data:
  nodes:
    - labels: Stop
      count: $stops
      properties: {id: {sequence: 1}, zone: {choice: [1, 2, 3]}, opened: {date: [1990-01-01, 2020-12-31]}}
  edges:
    - {type: NEXT, count: "${stops * 2}", from: {label: Stop, id: $any_stop}, to: {label: Stop, id: $any_stop}}
counts: {nodes: $stops, edges: "${stops * 2}"}
parameters:
  id: $any_stop
  from, to: {distinct: [1, $stops]}
defaults:
  expect:
    invariants: MATCH (s:Stop) RETURN count(s) <= ${stops}
queries:
  reads:
    stop: &stop
      description: One stop
      weight: 2.5
      cypher: "MATCH (s:Stop {id: $id}) RETURN s"
      expect: {rows: 1}
    popular_stop:
      <<: *stop
      parameters: {id: {zipf: [1, $stops], skew: 1.2, scatter: true}}
    hot_stop:
      like: stop
      parameters: {id: {hotspot: [1, $stops], hot: 0.25, traffic: 0.9}}
    first_by_zone:
      cypher: MATCH (s:Stop) RETURN s ORDER BY s.zone SKIP 1 LIMIT 5
      expect: {rows: [1, 5]}
    route:
      class: analytical
      neo4j:
        cypher: "MATCH (a:Stop {id: $from}), (b:Stop {id: $to}) MATCH p = shortestPath((a)-[*..${hops}]-(b)) RETURN p"
        prefix: CYPHER planner=cost
        since: "5.1"
      memgraph: "MATCH (a:Stop {id: $from}), (b:Stop {id: $to}) WITH a, b MATCH p = (a)-[*BFS ..${hops}]-(b) RETURN p"
      answer:
        among: "MATCH p = (:Stop {id: $from})-[*..${hops}]-(:Stop {id: $to}) RETURN p"
    values:
      class: none
      writes: false
      cypher: RETURN $constant, $f, $word, $joined, $day, $local, $zoned, $list AS list, $map, $vector, $a, $b, $town, $year, $since, '$${x}'
      answer: {sets: list, tolerance: 1e-6}
      parameters:
        constant: {value: {k: [1, 2.0, "3", null, true]}}
        f: {float: [0, 1]}
        word: {string: [2, 5], alphabet: aé界}
        joined: {concat: [user, {sequence: [10, 1000], step: 5}, {choice: [x, y], weights: [9, 1]}], separator: "-"}
        day: {date: [2020-01-01, 2024-12-31]}
        local: {localdatetime: [2020-06-01, "2020-06-30T23:59:00"]}
        zoned: {datetime: [2020-01-01, 2024-12-31]}
        list: {list: {uniform: [1, 9]}, length: [0, 4]}
        map: {map: {n: {sequence: 1}, kind: a}}
        vector: {vector: 2}
        a, b: {rows: [[1, one], [2, two]], pick: zipf}
        town, year, since: {csv: {file: cities.csv, separator: ";", columns: [town, founded, since], types: [string, int, date]}}
    other_types: "RETURN duration('PT36H'), localtime('01:02:03'), point({x: 1, y: 2}), 0.0 / 0.0"
    sampled:
      cypher: RETURN $zone
      parameters: {zone: {sample: MATCH (s:Stop) RETURN s.zone}}
    dice: {cypher: RETURN rand(), answer: {skip: it is random}}
  writes:
    close:
      cypher: "MATCH (s:Stop {id: $id}) DETACH DELETE s"
      parameters: {id: {unique: [1, $stops]}}
    link:
      cypher:
        - "MATCH (a:Stop {id: $from}), (b:Stop {id: $to}) CREATE (a)-[e:NEXT {at: timestamp()}]->(b) RETURN e"
        - "MATCH (s:Stop {id: $from}) SET s.zone = 0"
      answer: {ignore: at}
---
name: metro_on_disk
dataset: metro/large
on_disk: true
include: {from: [metro/reads/*stop, metro/writes], except: writes/link, group: all}
defaults:
  neo4j: {skip: it has no such mode}
