# Twelve read queries of LDBC SNB Business Intelligence, written from its specification. See docs/ldbc.md.
name: ldbc_bi
description: Twelve reads of LDBC SNB Business Intelligence (not an official LDBC benchmark)

variables:
  site: https://datasets.ldbcouncil.org/bi-pre-audit
variants:
  sf1: {counts: {nodes: 2997352, edges: 17196776}}
  sf3: {counts: {nodes: 8513157, edges: 51035227}}
  sf10: {counts: {nodes: 27231349, edges: 170343945}}
default: sf1
counts: $counts

schema:
  - {label: Person}
  - {label: Post}
  - {label: Message}
  - {label: Post, properties: [creationDate]}
  - {label: Tag, properties: [name]}
  - {label: TagClass, properties: [name]}
  - {label: Country, properties: [name]}

# The initial snapshot in the composite-projected-fk layout. Its headers vary, so columns go by position.
data:
  archives:
    - ${site}/bi-${variant}-composite-projected-fk.tar.zst
    - ${site}/parameters-2022-10-01.zip
  nodes:
    - labels: Place
      files: "initial_snapshot/static/Place{.csv,/part-*}"
      separator: "|"
      header: [id, name, url, type]
      columns: {id: int}
      label_column: type
      capitalise_labels: true
    - labels: Organisation
      files: "initial_snapshot/static/Organisation{.csv,/part-*}"
      separator: "|"
      header: [id, type, name, url]
      columns: {id: int}
      label_column: type
      capitalise_labels: true
    - labels: Tag
      files: "initial_snapshot/static/Tag{.csv,/part-*}"
      separator: "|"
      header: [id, name, url]
      columns: {id: int}
    - labels: TagClass
      files: "initial_snapshot/static/TagClass{.csv,/part-*}"
      separator: "|"
      header: [id, name, url]
      columns: {id: int}
    - labels: Person
      files: "initial_snapshot/dynamic/Person{.csv,/part-*}"
      separator: "|"
      header: [creationDate, id, firstName, lastName, gender, birthday, locationIP, browserUsed, speaks, email]
      columns: {id: int, creationDate: localdatetime, birthday: date, speaks: "string[]", email: "string[]"}
    - labels: Forum
      files: "initial_snapshot/dynamic/Forum{.csv,/part-*}"
      separator: "|"
      header: [creationDate, id, title]
      columns: {id: int, creationDate: localdatetime}
    - labels: [Post, Message]
      files: "initial_snapshot/dynamic/Post{.csv,/part-*}"
      separator: "|"
      header: [creationDate, id, imageFile, locationIP, browserUsed, language, content, length]
      columns: {id: int, creationDate: localdatetime, length: int}
    - labels: [Comment, Message]
      files: "initial_snapshot/dynamic/Comment{.csv,/part-*}"
      separator: "|"
      header: [creationDate, id, locationIP, browserUsed, content, length]
      columns: {id: int, creationDate: localdatetime, length: int}
  edges:
    - {<<: &static {separator: "|", header: [from, to]},
       type: IS_PART_OF, from: Place, to: Place, files: "initial_snapshot/static/Place_isPartOf_Place{.csv,/part-*}"}
    - {<<: *static, type: IS_LOCATED_IN, from: Organisation, to: Place, files: "initial_snapshot/static/Organisation_isLocatedIn_Place{.csv,/part-*}"}
    - {<<: *static, type: HAS_TYPE, from: Tag, to: TagClass, files: "initial_snapshot/static/Tag_hasType_TagClass{.csv,/part-*}"}
    - {<<: *static, type: IS_SUBCLASS_OF, from: TagClass, to: TagClass, files: "initial_snapshot/static/TagClass_isSubclassOf_TagClass{.csv,/part-*}"}
    - {<<: &dynamic {separator: "|", header: [creationDate, from, to], columns: {creationDate: localdatetime}},
       type: IS_LOCATED_IN, from: Person, to: Place, files: "initial_snapshot/dynamic/Person_isLocatedIn_City{.csv,/part-*}"}
    - {<<: *dynamic, type: KNOWS, from: Person, to: Person, files: "initial_snapshot/dynamic/Person_knows_Person{.csv,/part-*}"}
    - {<<: *dynamic, type: HAS_INTEREST, from: Person, to: Tag, files: "initial_snapshot/dynamic/Person_hasInterest_Tag{.csv,/part-*}"}
    - {<<: *dynamic, type: STUDY_AT, from: Person, to: Organisation, files: "initial_snapshot/dynamic/Person_studyAt_University{.csv,/part-*}",
       header: [creationDate, from, to, classYear], columns: {creationDate: localdatetime, classYear: int}}
    - {<<: *dynamic, type: WORK_AT, from: Person, to: Organisation, files: "initial_snapshot/dynamic/Person_workAt_Company{.csv,/part-*}",
       header: [creationDate, from, to, workFrom], columns: {creationDate: localdatetime, workFrom: int}}
    - {<<: *dynamic, type: LIKES, from: Person, to: Post, files: "initial_snapshot/dynamic/Person_likes_Post{.csv,/part-*}"}
    - {<<: *dynamic, type: LIKES, from: Person, to: Comment, files: "initial_snapshot/dynamic/Person_likes_Comment{.csv,/part-*}"}
    - {<<: *dynamic, type: HAS_MODERATOR, from: Forum, to: Person, files: "initial_snapshot/dynamic/Forum_hasModerator_Person{.csv,/part-*}"}
    - {<<: *dynamic, type: HAS_MEMBER, from: Forum, to: Person, files: "initial_snapshot/dynamic/Forum_hasMember_Person{.csv,/part-*}"}
    - {<<: *dynamic, type: HAS_TAG, from: Forum, to: Tag, files: "initial_snapshot/dynamic/Forum_hasTag_Tag{.csv,/part-*}"}
    - {<<: *dynamic, type: CONTAINER_OF, from: Forum, to: Post, files: "initial_snapshot/dynamic/Forum_containerOf_Post{.csv,/part-*}"}
    - {<<: *dynamic, type: HAS_CREATOR, from: Post, to: Person, files: "initial_snapshot/dynamic/Post_hasCreator_Person{.csv,/part-*}"}
    - {<<: *dynamic, type: HAS_TAG, from: Post, to: Tag, files: "initial_snapshot/dynamic/Post_hasTag_Tag{.csv,/part-*}"}
    - {<<: *dynamic, type: IS_LOCATED_IN, from: Post, to: Place, files: "initial_snapshot/dynamic/Post_isLocatedIn_Country{.csv,/part-*}"}
    - {<<: *dynamic, type: HAS_CREATOR, from: Comment, to: Person, files: "initial_snapshot/dynamic/Comment_hasCreator_Person{.csv,/part-*}"}
    - {<<: *dynamic, type: HAS_TAG, from: Comment, to: Tag, files: "initial_snapshot/dynamic/Comment_hasTag_Tag{.csv,/part-*}"}
    - {<<: *dynamic, type: IS_LOCATED_IN, from: Comment, to: Place, files: "initial_snapshot/dynamic/Comment_isLocatedIn_Country{.csv,/part-*}"}
    - {<<: *dynamic, type: REPLY_OF, from: Comment, to: Post, files: "initial_snapshot/dynamic/Comment_replyOf_Post{.csv,/part-*}"}
    - {<<: *dynamic, type: REPLY_OF, from: Comment, to: Comment, files: "initial_snapshot/dynamic/Comment_replyOf_Comment{.csv,/part-*}"}

defaults: {class: analytical}

# Parameters come from LDBC's file. Where the dataset has none, they are taken from real posts, friendships
# and interests, so that they select something. Ordering by a remainder spreads a bounded sample over the graph.
queries:
  bi:
    # Posting summary.
    query_1_analytical:
      cypher: |
        MATCH (message:Message)
        WHERE message.creationDate < $datetime
        WITH message.creationDate AS created, message:Comment AS isComment, message.length AS characters
        WITH created.year AS year, isComment,
          CASE WHEN characters < 40 THEN 0 WHEN characters < 80 THEN 1 WHEN characters < 160 THEN 2 ELSE 3 END AS category,
          count(*) AS messages, sum(characters) AS characterSum
        WITH sum(messages) AS total,
          collect({year: year, isComment: isComment, category: category, messages: messages, characters: characterSum}) AS bins
        UNWIND bins AS bin
        RETURN bin.year AS year, bin.isComment AS isComment, bin.category AS lengthCategory, bin.messages AS messageCount,
          toFloat(bin.characters) / bin.messages AS averageMessageLength, bin.characters AS sumMessageLength,
          100.0 * bin.messages / total AS percentageOfMessages
        ORDER BY year DESC, isComment, lengthCategory
      parameters:
        datetime:
          csv: {file: ["**/parameters-${variant}/bi-1.csv", "**/bi-1.csv"], separator: "|", types: [localdatetime]}
          sample: |
            MATCH (post:Post)
            RETURN post.creationDate + duration('P90D') ORDER BY post.id % 9973, post.id LIMIT 1000

    # Tag evolution.
    query_2_analytical:
      cypher: |
        MATCH (:TagClass {name: $tagClass})<-[:HAS_TYPE]-(tag)
        WITH tag, $date + duration('P100D') AS middle, $date + duration('P200D') AS endDate
        OPTIONAL MATCH (tag)<-[:HAS_TAG]-(message:Message)
        WHERE message.creationDate >= $date AND message.creationDate < endDate
        WITH tag,
          count(CASE WHEN message.creationDate < middle THEN 1 END) AS countWindow1,
          count(CASE WHEN message.creationDate >= middle THEN 1 END) AS countWindow2
        RETURN tag.name AS tagName, countWindow1, countWindow2, abs(countWindow1 - countWindow2) AS diff
        ORDER BY diff DESC, tagName
        LIMIT 100
      parameters:
        date, tagClass:
          csv: {file: ["**/parameters-${variant}/bi-2a.csv", "**/bi-2a.csv"], separator: "|", types: [localdatetime, string]}
          sample: |
            MATCH (post:Post)-[:HAS_TAG]->(tag)-[:HAS_TYPE]->(tagClass)
            RETURN post.creationDate - duration('P50D'), tagClass.name ORDER BY post.id % 9973, post.id, tag.id LIMIT 1000

    # Popular topics in a country.
    query_3_analytical:
      cypher: |
        MATCH (:Country {name: $country})<-[:IS_PART_OF]-()<-[:IS_LOCATED_IN]-(moderator)<-[:HAS_MODERATOR]-(forum)
        WITH moderator, forum
        MATCH (forum)-[:CONTAINER_OF]->()<-[:REPLY_OF*0..]-(message)-[:HAS_TAG]->()-[:HAS_TYPE]->(tagClass)
        WHERE tagClass.name = $tagClass
        WITH moderator, forum, count(DISTINCT message) AS messageCount
        RETURN forum.id AS forumId, forum.title AS title, forum.creationDate AS creationDate,
          moderator.id AS personId, messageCount
        ORDER BY messageCount DESC, forumId
        LIMIT 20
      parameters:
        tagClass, country:
          csv: {file: ["**/parameters-${variant}/bi-3.csv", "**/bi-3.csv"], separator: "|", types: [string, string]}
          sample: |
            MATCH (tagClass)<-[:HAS_TYPE]-(tag)<-[:HAS_TAG]-(post:Post)<-[:CONTAINER_OF]-()
              -[:HAS_MODERATOR]->()-[:IS_LOCATED_IN]->()-[:IS_PART_OF]->(country)
            RETURN tagClass.name, country.name ORDER BY post.id % 9973, post.id, tag.id LIMIT 1000

    # Most active posters of a given topic.
    query_5_analytical:
      cypher: |
        MATCH (:Tag {name: $tag})<-[:HAS_TAG]-(message)-[:HAS_CREATOR]->(person)
        OPTIONAL MATCH (message)<-[reaction:LIKES|REPLY_OF]-()
        WITH person, count(DISTINCT message) AS messageCount,
          count(CASE WHEN type(reaction) = 'REPLY_OF' THEN 1 END) AS replyCount,
          count(CASE WHEN type(reaction) = 'LIKES' THEN 1 END) AS likeCount
        RETURN person.id AS personId, replyCount, likeCount, messageCount,
          messageCount + 2 * replyCount + 10 * likeCount AS score
        ORDER BY score DESC, personId
        LIMIT 100
      parameters:
        tag:
          csv: {file: ["**/parameters-${variant}/bi-5.csv", "**/bi-5.csv"], separator: "|", types: [string]}
          sample: &usedTags |
            MATCH (post:Post)-[:HAS_TAG]->(tag)
            RETURN tag.name ORDER BY post.id % 9973, post.id, tag.id LIMIT 1000

    # Most authoritative users on a given topic. Each fan's popularity is counted once.
    query_6_analytical:
      cypher: |
        MATCH (:Tag {name: $tag})<-[:HAS_TAG]-(message)-[:HAS_CREATOR]->(author)
        OPTIONAL MATCH (message)<-[:LIKES]-(fan)
        WITH fan, collect(DISTINCT author.id) AS authorIds
        OPTIONAL MATCH (fan)<-[:HAS_CREATOR]-()<-[liking:LIKES]-()
        WITH fan, authorIds, count(liking) AS popularity
        UNWIND authorIds AS personId
        RETURN personId, sum(popularity) AS authorityScore
        ORDER BY authorityScore DESC, personId
        LIMIT 100
      parameters:
        tag:
          csv: {file: ["**/parameters-${variant}/bi-6.csv", "**/bi-6.csv"], separator: "|", types: [string]}
          sample: *usedTags

    # Related topics.
    query_7_analytical:
      cypher: |
        MATCH (given:Tag {name: $tag})<-[:HAS_TAG]-()<-[:REPLY_OF]-(reply)-[:HAS_TAG]->(tag)
        WITH given, reply, collect(tag) AS tags
        WHERE NOT given IN tags
        UNWIND tags AS related
        RETURN related.name AS tagName, count(reply) AS replyCount
        ORDER BY replyCount DESC, tagName
        LIMIT 100
      parameters:
        tag:
          csv: {file: ["**/parameters-${variant}/bi-7.csv", "**/bi-7.csv"], separator: "|", types: [string]}
          sample: *usedTags

    # Top thread initiators.
    query_9_analytical:
      cypher: |
        MATCH (person)<-[:HAS_CREATOR]-(post:Post)<-[:REPLY_OF*0..]-(message)
        WHERE post.creationDate >= $startDate AND post.creationDate <= $endDate
          AND message.creationDate >= $startDate AND message.creationDate <= $endDate
        WITH person, count(DISTINCT post) AS threadCount, count(message) AS messageCount
        RETURN person.id AS personId, person.firstName AS firstName, person.lastName AS lastName, threadCount, messageCount
        ORDER BY messageCount DESC, personId
        LIMIT 100
      parameters:
        startDate, endDate:
          csv: {file: ["**/parameters-${variant}/bi-9.csv", "**/bi-9.csv"], separator: "|", types: [localdatetime, localdatetime]}
          sample: |
            MATCH (post:Post)
            RETURN post.creationDate - duration('P45D'), post.creationDate + duration('P45D')
            ORDER BY post.id % 9973, post.id LIMIT 1000

    # Friend triangles.
    query_11_analytical:
      cypher: |
        MATCH (country:Country {name: $country})<-[:IS_PART_OF]-()<-[:IS_LOCATED_IN]-(a:Person)-[ab:KNOWS]-(b)
        WHERE a.id < b.id AND ab.creationDate >= $startDate AND ab.creationDate <= $endDate
        WITH country, a, b
        MATCH (b)-[:IS_LOCATED_IN]->()-[:IS_PART_OF]->(homeOfB)
        WITH country, a, b, homeOfB
        WHERE homeOfB = country
        MATCH (b)-[bc:KNOWS]-(c)-[ca:KNOWS]-(a)
        WHERE b.id < c.id AND bc.creationDate >= $startDate AND bc.creationDate <= $endDate
          AND ca.creationDate >= $startDate AND ca.creationDate <= $endDate
        WITH country, c
        MATCH (c)-[:IS_LOCATED_IN]->()-[:IS_PART_OF]->(homeOfC)
        WHERE homeOfC = country
        RETURN count(*) AS triangles
      parameters:
        country, startDate, endDate:
          csv: {file: ["**/parameters-${variant}/bi-11.csv", "**/bi-11.csv"], separator: "|", types: [string, localdatetime, localdatetime]}
          sample: |
            MATCH (country)<-[:IS_PART_OF]-()<-[:IS_LOCATED_IN]-(a:Person)-[friendship:KNOWS]->(b)
            RETURN country.name, friendship.creationDate - duration('P50D'), friendship.creationDate + duration('P50D')
            ORDER BY (a.id + b.id) % 9973, a.id, b.id LIMIT 1000

    # How many persons have a given number of messages.
    query_12_analytical:
      cypher: |
        MATCH (person:Person)
        OPTIONAL MATCH (person)<-[:HAS_CREATOR]-(message)-[:REPLY_OF*0..]->(post)
        WHERE message.content IS NOT NULL AND message.creationDate > $startDate AND message.length < $lengthThreshold
          AND post.language IN $languages
        WITH person, count(message) AS messageCount
        RETURN messageCount, count(person) AS personCount
        ORDER BY personCount DESC, messageCount DESC
      parameters:
        startDate, lengthThreshold, languages:
          csv: {file: ["**/parameters-${variant}/bi-12.csv", "**/bi-12.csv"], separator: "|", types: [localdatetime, int, "string[]"]}
          sample: |
            MATCH (post:Post)
            WHERE post.language IS NOT NULL
            RETURN post.creationDate - duration('P1D'), post.length + 1, [post.language]
            ORDER BY post.id % 9973, post.id LIMIT 1000

    # Zombies in a country.
    query_13_analytical:
      cypher: |
        MATCH (:Country {name: $country})<-[:IS_PART_OF]-()<-[:IS_LOCATED_IN]-(person:Person)
        WHERE person.creationDate < $endDate
        OPTIONAL MATCH (person)<-[:HAS_CREATOR]-(message)
        WHERE message.creationDate < $endDate
        WITH person, count(message) AS messageCount
        WITH person, messageCount, person.creationDate AS joined, $endDate AS ended
        WHERE messageCount < 12 * (ended.year - joined.year) + ended.month - joined.month + 1
        WITH collect(person) AS zombies
        UNWIND zombies AS zombie
        OPTIONAL MATCH (zombie)<-[:HAS_CREATOR]-()<-[:LIKES]-(liker)
        WHERE liker.creationDate < $endDate
        WITH zombie, count(liker) AS totalLikeCount,
          count(CASE WHEN liker <> zombie AND liker IN zombies THEN 1 END) AS zombieLikeCount
        RETURN zombie.id AS personId, zombieLikeCount, totalLikeCount,
          CASE WHEN totalLikeCount = 0 THEN 0.0 ELSE toFloat(zombieLikeCount) / totalLikeCount END AS zombieScore
        ORDER BY zombieScore DESC, personId
        LIMIT 100
      parameters:
        country, endDate:
          csv: {file: ["**/parameters-${variant}/bi-13.csv", "**/bi-13.csv"], separator: "|", types: [string, localdatetime]}
          sample: |
            MATCH (person:Person)-[:IS_LOCATED_IN]->()-[:IS_PART_OF]->(country)
            RETURN country.name, person.creationDate + duration('P365D') ORDER BY person.id % 9973, person.id LIMIT 1000

    # International dialog.
    query_14_analytical:
      cypher: |
        MATCH (:Country {name: $country1})<-[:IS_PART_OF]-(city)<-[:IS_LOCATED_IN]-(one:Person)-[:KNOWS]-(two)
        WITH city, one, two
        MATCH (two)-[:IS_LOCATED_IN]->()-[:IS_PART_OF]->(home)
        WHERE home.name = $country2
        OPTIONAL MATCH (one)<-[:HAS_CREATOR]-(own)-[reply:REPLY_OF]-()-[:HAS_CREATOR]->(two)
        WITH city, one, two,
          max(CASE WHEN startNode(reply) = own THEN 4 ELSE 0 END) +
          max(CASE WHEN endNode(reply) = own THEN 1 ELSE 0 END) AS replyScore
        OPTIONAL MATCH (one)-[:LIKES]->(liked)-[:HAS_CREATOR]->(two)
        WITH city, one, two, replyScore, count(liked) AS given
        OPTIONAL MATCH (two)-[:LIKES]->(liked)-[:HAS_CREATOR]->(one)
        WITH city, one, two, replyScore, given, count(liked) AS received
        WITH city, one.id AS first, two.id AS second,
          replyScore + CASE WHEN given > 0 THEN 10 ELSE 0 END + CASE WHEN received > 0 THEN 1 ELSE 0 END AS points
        ORDER BY points DESC, first, second
        WITH city, head(collect({first: first, second: second, points: points})) AS best
        RETURN best.first AS person1Id, best.second AS person2Id, city.name AS cityName, best.points AS score
        ORDER BY score DESC, person1Id, person2Id
        LIMIT 100
      parameters:
        country1, country2:
          csv: {file: ["**/parameters-${variant}/bi-14a.csv", "**/bi-14a.csv"], separator: "|", types: [string, string]}
          sample: |
            MATCH (here)<-[:IS_PART_OF]-()<-[:IS_LOCATED_IN]-(a:Person)-[:KNOWS]-(b)-[:IS_LOCATED_IN]->()-[:IS_PART_OF]->(there)
            WHERE here <> there
            RETURN here.name, there.name ORDER BY (a.id + b.id) % 9973, a.id, b.id LIMIT 1000

    # Friend recommendation.
    query_18_analytical:
      cypher: |
        MATCH (tag:Tag {name: $tag})<-[:HAS_INTEREST]-(one)
        WITH tag, one
        MATCH (one)-[:KNOWS]-(mutual)-[:KNOWS]-(two)-[:HAS_INTEREST]->(tag)
        WHERE one <> two
        WITH one, two, count(mutual) AS mutualFriendCount
        OPTIONAL MATCH (one)-[friendship:KNOWS]-(two)
        WITH one, two, mutualFriendCount, friendship
        WHERE friendship IS NULL
        RETURN one.id AS person1Id, two.id AS person2Id, mutualFriendCount
        ORDER BY mutualFriendCount DESC, person1Id, person2Id
        LIMIT 20
      parameters:
        tag:
          csv: {file: ["**/parameters-${variant}/bi-18.csv", "**/bi-18.csv"], separator: "|", types: [string]}
          sample: |
            MATCH (person:Person)-[:HAS_INTEREST]->(tag)
            RETURN tag.name ORDER BY (person.id + tag.id) % 9973, person.id, tag.id LIMIT 1000
