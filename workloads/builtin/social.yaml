# The queries here are also those of pokec and of the workloads that derive from it.
# FalkorDB lets one edge stand twice in a pattern, so its texts forbid that where it can happen in a graph without loops.
description: A generated social network with Pokec's schema and sizes

variables:
  max_path_hops: 15
variants: # Setting users from outside keeps the mean degree.
  tiny: {users: 1_000, friendships: "${users * 10}"}
  small: {users: 10_000, friendships: "${users * 121_716 / 10_000}"}
  medium: {users: 100_000, friendships: "${users * 1_768_515 / 100_000}"}
  large: {users: 1_632_803, friendships: "${users * 30_622_564 / 1_632_803}"}
default: small

schema:
  - {label: User}
  - {label: User, properties: id}
data:
  social: {users: $users, friendships: $friendships}

parameters:
  id: {uniform: [1, $users]}
  from, to: {distinct: [1, $users]}

queries:
  arango:
    single_vertex_read:
      class: read
      cypher: "MATCH (n:User {id: $id}) RETURN n"
    single_vertex_write:
      class: write
      cypher: "CREATE (n:UserTemp {id: $id}) RETURN n"
      parameters:
        id: {uniform: [1, "${users * 10}"]}
    single_edge_write:
      class: write
      cypher: "MATCH (a:User {id: $from}), (b:User {id: $to}) CREATE (a)-[e:Temp]->(b) RETURN e"
    unwind_range_vertex_write:
      class: write
      cypher: |
        UNWIND range(1, 100) AS i
        CREATE (:L1:L2:L3:L4:L5:L6:L7 {p1: true, p2: 1024, p3: 'a string of forty-five characters to be saved',
                                       p4: 'ten of ten', p5: 2.71828, p6: 1234.5678, p7: false})

    aggregate:
      class: analytical
      cypher: MATCH (n:User) RETURN n.age AS age, count(*) AS users
    aggregate_with_filter:
      class: analytical
      cypher: MATCH (n:User) WHERE n.age >= 18 RETURN n.age AS age, count(*) AS users
    aggregate_with_distinct:
      class: analytical
      cypher: MATCH (n:User) RETURN count(DISTINCT n.age) AS ages

    expansion_1:
      class: analytical
      cypher: "MATCH (:User {id: $id})-->(n:User) RETURN n.id AS id"
    expansion_1_with_filter:
      class: analytical
      cypher: "MATCH (:User {id: $id})-->(n:User) WHERE n.age >= 18 RETURN n.id AS id"
    expansion_2:
      class: analytical
      cypher: "MATCH (:User {id: $id})-->()-->(n:User) RETURN DISTINCT n.id AS id"
    expansion_2_with_filter:
      class: analytical
      cypher: "MATCH (:User {id: $id})-->()-->(n:User) WHERE n.age >= 18 RETURN DISTINCT n.id AS id"
    expansion_3:
      class: analytical
      cypher: "MATCH (:User {id: $id})-->()-->()-->(n:User) RETURN DISTINCT n.id AS id"
      falkordb: |
        MATCH (:User {id: $id})-[e1]->()-[e2]->()-[e3]->(n:User)
        WHERE e1 <> e3 RETURN DISTINCT n.id AS id
    expansion_3_with_filter:
      class: analytical
      cypher: "MATCH (:User {id: $id})-->()-->()-->(n:User) WHERE n.age >= 18 RETURN DISTINCT n.id AS id"
      falkordb: |
        MATCH (:User {id: $id})-[e1]->()-[e2]->()-[e3]->(n:User)
        WHERE e1 <> e3 AND n.age >= 18 RETURN DISTINCT n.id AS id
    expansion_4:
      class: analytical
      cypher: "MATCH (:User {id: $id})-->()-->()-->()-->(n:User) RETURN DISTINCT n.id AS id"
      falkordb: |
        MATCH (:User {id: $id})-[e1]->()-[e2]->()-[e3]->()-[e4]->(n:User)
        WHERE e1 <> e3 AND e1 <> e4 AND e2 <> e4 RETURN DISTINCT n.id AS id
    expansion_4_with_filter:
      class: analytical
      cypher: "MATCH (:User {id: $id})-->()-->()-->()-->(n:User) WHERE n.age >= 18 RETURN DISTINCT n.id AS id"
      falkordb: |
        MATCH (:User {id: $id})-[e1]->()-[e2]->()-[e3]->()-[e4]->(n:User)
        WHERE e1 <> e3 AND e1 <> e4 AND e2 <> e4 AND n.age >= 18 RETURN DISTINCT n.id AS id

    neighbours_2:
      class: analytical
      cypher: "MATCH (:User {id: $id})-[*1..2]->(n:User) RETURN DISTINCT n.id AS id"
    neighbours_2_with_filter:
      class: analytical
      cypher: "MATCH (:User {id: $id})-[*1..2]->(n:User) WHERE n.age >= 18 RETURN DISTINCT n.id AS id"
    neighbours_2_with_data:
      class: analytical
      cypher: "MATCH (:User {id: $id})-[*1..2]->(n:User) RETURN DISTINCT n.id AS id, n"
    neighbours_2_with_data_and_filter:
      class: analytical
      cypher: "MATCH (:User {id: $id})-[*1..2]->(n:User) WHERE n.age >= 18 RETURN DISTINCT n.id AS id, n"

    shortest_path:
      class: analytical
      memgraph: |
        MATCH (a:User {id: $from}), (b:User {id: $to}) WITH a, b
        MATCH p = (a)-[*BFS ..${max_path_hops}]->(b)
        RETURN extract(n IN nodes(p) | n.id) AS path
      neo4j: |
        MATCH (a:User {id: $from}), (b:User {id: $to})
        MATCH p = shortestPath((a)-[*..${max_path_hops}]->(b))
        RETURN [n IN nodes(p) | n.id] AS path
      falkordb: |
        MATCH (a:User {id: $from}), (b:User {id: $to})
        WITH shortestPath((a)-[*..${max_path_hops}]->(b)) AS p WHERE p IS NOT NULL
        RETURN [n IN nodes(p) | n.id] AS path
      answer:
        among:
          falkordb: |
            MATCH (a:User {id: $from}), (b:User {id: $to}) WITH a, b
            MATCH p = allShortestPaths((a)-[*..${max_path_hops}]->(b))
            RETURN [n IN nodes(p) | n.id] AS path
          memgraph: |
            MATCH (a:User {id: $from}), (b:User {id: $to}) WITH a, b
            MATCH p = (a)-[*ALLSHORTEST ${max_path_hops} (e, n | 1) total]->(b)
            RETURN extract(n IN nodes(p) | n.id) AS path
          neo4j: |
            MATCH (a:User {id: $from}), (b:User {id: $to})
            MATCH p = allShortestPaths((a)-[*..${max_path_hops}]->(b))
            RETURN [n IN nodes(p) | n.id] AS path
    shortest_path_with_filter:
      description: Every user after the first is an adult
      class: analytical
      # The filter stands in the pattern, because ArcadeDB applies a WHERE only to the path that it has found.
      cypher: |
        MATCH (a:User {id: $from}), (b:User {id: $to})
        MATCH p = shortestPath((a)-[e*..${max_path_hops} WHERE endNode(e).age >= 18]->(b))
        RETURN [n IN nodes(p) | n.id] AS path
      memgraph: |
        MATCH (a:User {id: $from}), (b:User {id: $to}) WITH a, b
        MATCH p = (a)-[*BFS ..${max_path_hops} (e, n | n.age >= 18)]->(b)
        RETURN extract(n IN nodes(p) | n.id) AS path
      neo4j: |
        MATCH (a:User {id: $from}), (b:User {id: $to})
        MATCH p = shortestPath((a)-[*..${max_path_hops}]->(b)) WHERE all(n IN nodes(p) WHERE n = a OR n.age >= 18)
        RETURN [n IN nodes(p) | n.id] AS path
      falkordb: {skip: "FalkorDB cannot filter the nodes of a shortest path while it searches"}
      answer:
        among:
          cypher: |
            MATCH (a:User {id: $from}), (b:User {id: $to})
            MATCH p = allShortestPaths((a)-[e*..${max_path_hops} WHERE endNode(e).age >= 18]->(b))
            RETURN [n IN nodes(p) | n.id] AS path
          # With n.age in this filter, Memgraph 2.14 loses paths.
          memgraph: |
            MATCH (a:User {id: $from}), (b:User {id: $to}) WITH a, b
            MATCH p = (a)-[*ALLSHORTEST ${max_path_hops} (e, n | 1) total (e, n | endNode(e).age >= 18)]->(b)
            RETURN extract(n IN nodes(p) | n.id) AS path
          neo4j: |
            MATCH (a:User {id: $from}), (b:User {id: $to})
            MATCH p = allShortestPaths((a)-[*..${max_path_hops}]->(b)) WHERE all(n IN nodes(p) WHERE n = a OR n.age >= 18)
            RETURN [n IN nodes(p) | n.id] AS path
    allshortest_paths:
      class: analytical
      memgraph: |
        MATCH (a:User {id: $from}), (b:User {id: $to}) WITH a, b
        MATCH p = (a)-[*ALLSHORTEST 2 (e, n | 1) total]->(b)
        RETURN extract(n IN nodes(p) | n.id) AS path
      neo4j: |
        MATCH (a:User {id: $from}), (b:User {id: $to})
        MATCH p = allShortestPaths((a)-[*..2]->(b))
        RETURN [n IN nodes(p) | n.id] AS path
      falkordb: |
        MATCH (a:User {id: $from}), (b:User {id: $to}) WITH a, b
        MATCH p = allShortestPaths((a)-[*..2]->(b))
        RETURN [n IN nodes(p) | n.id] AS path

  create:
    vertex:
      class: write
      cypher: CREATE ()
    vertex_big:
      class: write
      cypher: |
        CREATE (:L1:L2:L3:L4:L5:L6:L7 {p1: true, p2: 1024, p3: 'a string of forty-five characters to be saved',
                                       p4: 'ten of ten', p5: 2.71828, p6: 1234.5678, p7: false})
    edge:
      class: write
      cypher: "MATCH (a:User {id: $from}), (b:User {id: $to}) CREATE (a)-[:TempEdge]->(b)"
    pattern:
      class: write
      cypher: CREATE ()-[:TempEdge]->()

  aggregation:
    count:
      class: analytical
      cypher: MATCH (n) RETURN count(n) AS nodes, count(n.age) AS ages
    min_max_avg:
      class: analytical
      cypher: MATCH (n) RETURN min(n.age) AS youngest, max(n.age) AS oldest, avg(n.age) AS mean

  match:
    pattern_short:
      class: analytical
      cypher: "MATCH (:User {id: $id})-->(n) RETURN n LIMIT 1"
    pattern_long:
      class: analytical
      cypher: "MATCH (:User {id: $id})-->()-->()-->()<--(n) RETURN n LIMIT 1"
      falkordb: |
        MATCH (:User {id: $id})-[e1]->()-[e2]->()-[e3]->()<-[e4]-(n)
        WHERE e1 <> e3 AND e1 <> e4 AND e3 <> e4 RETURN n LIMIT 1
      answer: # The paths are too many to list, but their ends are not.
        among:
          cypher: "MATCH (:User {id: $id})-->()-->()-->()<--(n) RETURN DISTINCT n"
          falkordb: |
            MATCH (:User {id: $id})-[e1]->()-[e2]->()-[e3]->()<-[e4]-(n)
            WHERE e1 <> e3 AND e1 <> e4 AND e3 <> e4 RETURN DISTINCT n
    pattern_cycle:
      class: analytical
      cypher: "MATCH (a:User {id: $id})-[there]->(n)-[back]->(a) RETURN there, n, back"
    vertex_on_label_property:
      class: read
      cypher: MATCH (n:User) WITH n WHERE n.id = $id RETURN n
    vertex_on_label_property_index: {like: arango/single_vertex_read}
    vertex_on_property: {like: arango/single_vertex_read}

  update:
    vertex_on_property:
      description: Scans every node, as it names no label
      class: update
      cypher: "MATCH (n {id: $id}) SET n.property = -1"

  basic:
    single_vertex_read_read: {like: arango/single_vertex_read}
    single_vertex_write_write: {like: arango/single_vertex_write}
    single_edge_write_write: {like: arango/single_edge_write}
    single_vertex_property_update_update:
      class: update
      cypher: "MATCH (n:User {id: $id}) SET n.property = -1"
    aggregate_aggregate: {like: arango/aggregate}
    aggregate_with_filter_aggregate: {like: arango/aggregate_with_filter}
    aggregate_count_aggregate: {like: aggregation/count}
    min_max_avg_aggregate: {like: aggregation/min_max_avg}
    expansion_1_analytical: {like: arango/expansion_1}
    expansion_1_with_filter_analytical: {like: arango/expansion_1_with_filter}
    expansion_2_analytical: {like: arango/expansion_2}
    expansion_2_with_filter_analytical: {like: arango/expansion_2_with_filter}
    expansion_3_analytical: {like: arango/expansion_3}
    expansion_3_with_filter_analytical: {like: arango/expansion_3_with_filter}
    expansion_4_analytical: {like: arango/expansion_4}
    expansion_4_with_filter_analytical: {like: arango/expansion_4_with_filter}
    neighbours_2_analytical: {like: arango/neighbours_2}
    neighbours_2_with_filter_analytical: {like: arango/neighbours_2_with_filter}
    neighbours_2_with_data_analytical: {like: arango/neighbours_2_with_data}
    neighbours_2_with_data_and_filter_analytical: {like: arango/neighbours_2_with_data_and_filter}
    neighbours_3_with_data_and_filter_analytical:
      class: analytical
      cypher: "MATCH (:User {id: $id})-[*1..3]->(n:User) WHERE n.age >= 18 RETURN DISTINCT n.id AS id, n"
    neighbours_4_with_data_and_filter_analytical:
      class: analytical
      cypher: "MATCH (:User {id: $id})-[*1..4]->(n:User) WHERE n.age >= 18 RETURN DISTINCT n.id AS id, n"
    pattern_short_analytical: {like: match/pattern_short}
    pattern_long_analytical: {like: match/pattern_long}
    pattern_cycle_analytical: {like: match/pattern_cycle}

---
name: social_traversals
description: Expansions and neighbourhoods of up to five hops
dataset: social
include: {from: social/basic/*_analytical, group: traversals}
defaults: {class: analytical}
queries:
  traversals:
    expansion_5_analytical:
      cypher: |
        MATCH (:User {id: $id})-->()-->()-->()-->()-->(n:User) RETURN DISTINCT n.id AS id
      falkordb: |
        MATCH (:User {id: $id})-[e1]->()-[e2]->()-[e3]->()-[e4]->()-[e5]->(n:User)
        WHERE e1 <> e3 AND e1 <> e4 AND e1 <> e5 AND e2 <> e4 AND e2 <> e5 AND e3 <> e5 RETURN DISTINCT n.id AS id
    expansion_5_with_filter_analytical:
      cypher: |
        MATCH (:User {id: $id})-->()-->()-->()-->()-->(n:User) WHERE n.age >= 18 RETURN DISTINCT n.id AS id
      falkordb: |
        MATCH (:User {id: $id})-[e1]->()-[e2]->()-[e3]->()-[e4]->()-[e5]->(n:User)
        WHERE e1 <> e3 AND e1 <> e4 AND e1 <> e5 AND e2 <> e4 AND e2 <> e5 AND e3 <> e5 AND n.age >= 18 RETURN DISTINCT n.id AS id
    neighbours_5_with_data_and_filter_analytical: |
      MATCH (:User {id: $id})-[*1..5]->(n:User) WHERE n.age >= 18 RETURN DISTINCT n.id AS id, n

---
name: social_planner_optimizations
description: Queries that a planner can answer without the obvious scan or sort
dataset: social
defaults: {class: analytical}
queries:
  planner_optimizations:
    indexed_order_by: MATCH (n:User) WHERE n.id IS NOT NULL RETURN n.id AS id ORDER BY n.id
    parallel_counting: MATCH (n) RETURN count(n) AS nodes
    bfs_expand_from_source:
      memgraph: "MATCH (a:User {id: 1})-[*BFS]-(b:User) RETURN count(*) AS paths"
      # Neo4j plans this as a pruning breadth-first search. ANY SHORTEST takes it minutes on 400 users.
      neo4j: "MATCH (a:User {id: 1})-[*]-(b:User) WHERE b <> a RETURN count(DISTINCT b) AS paths"
      falkordb: {skip: "FalkorDB has no breadth-first search that ignores direction"}
    starts_with: MATCH (n:User) WHERE n.gender STARTS WITH 'm' RETURN count(n) AS users
    or_filter: MATCH (n) WHERE (n:User AND n.id = 1) OR (n:User AND n.id = 2) RETURN count(n) AS users

---
name: social_parallel_runtime
description: The reads, on Neo4j's parallel runtime; for Memgraph add --use-parallel-execution
dataset: social
include:
  from: [social/arango, social/aggregation, social/match]
  except: arango/*_write
defaults:
  neo4j: {prefix: CYPHER runtime=parallel, since: "5.13"}

---
name: social_disk
description: The queries that suit Memgraph's on-disk storage
dataset: social
on_disk: true
include:
  from: social
  except:
    - "*/expansion_*"
    - "*/neighbours_*"
    - arango/shortest_path*
    - arango/unwind_range_vertex_write
    - match/pattern_cycle
    - match/pattern_long
