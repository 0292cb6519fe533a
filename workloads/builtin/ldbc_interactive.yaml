# The read queries of LDBC SNB Interactive v1, written from its specification. See docs/ldbc.md.
name: ldbc_interactive
description: The 14 complex and 7 short reads of LDBC SNB Interactive v1 (not an official LDBC benchmark)

variables:
  site: https://datasets.ldbcouncil.org
variants:
  sf0.1: {counts: {nodes: 327588, edges: 1477965}}
  sf1: {counts: {nodes: 3181724, edges: 17256038}}
  sf3: {counts: {nodes: 9281922, edges: 52695735}}
  sf10: {counts: null}
default: sf1
counts: $counts

schema:
  - {label: Person, properties: [id]}
  - {label: Message, properties: [id]}
  - {label: Tag, properties: [name]}
  - {label: TagClass, properties: [name]}

# The CsvBasic and CsvComposite layouts, with dates as text or as milliseconds.
data:
  archives:
    - ${site}/snb-interactive-v1/social_network-${variant}-CsvBasic-StringDateFormatter.tar.zst
    - ${site}/snb-interactive-v1-parameters/substitution_parameters-${variant}.tar.zst
  nodes:
    - <<: &csv {separator: "|", no_quotes: true}
      labels: Place
      files: "place_[0-9]*.csv"
      label_column: type
      capitalise_labels: true
      columns: {id: int}
    - <<: *csv
      labels: Organisation
      files: "organisation_[0-9]*.csv"
      label_column: type
      capitalise_labels: true
      columns: {id: int}
    - {<<: *csv, labels: Tag, files: "tag_[0-9]*.csv", columns: {id: int}}
    - {<<: *csv, labels: TagClass, files: "tagclass_[0-9]*.csv", columns: {id: int}}
    - <<: *csv
      labels: Person
      files: "person_[0-9]*.csv"
      columns:
        id: int
        birthday: date
        creationDate: localdatetime
        language: {type: "string[]", property: speaks, optional: true}
        email: {type: "string[]", optional: true}
      lists:
        speaks: {files: "person_speaks_language_[0-9]*.csv", optional: true}
        email: {files: "person_email_emailaddress_[0-9]*.csv", optional: true}
    - {<<: *csv, labels: Forum, files: "forum_[0-9]*.csv", columns: {id: int, creationDate: localdatetime}}
    - <<: *csv
      labels: [Post, Message]
      files: "post_[0-9]*.csv"
      columns: &message {id: int, creationDate: localdatetime, length: int}
    - {<<: *csv, labels: [Comment, Message], files: "comment_[0-9]*.csv", columns: *message}
  edges:
    - {<<: *csv, type: IS_PART_OF, from: Place, to: Place, files: "place_isPartOf_place_[0-9]*.csv"}
    - {<<: *csv, type: IS_LOCATED_IN, from: Organisation, to: Place, files: "organisation_isLocatedIn_place_[0-9]*.csv"}
    - {<<: *csv, type: HAS_TYPE, from: Tag, to: TagClass, files: "tag_hasType_tagclass_[0-9]*.csv"}
    - {<<: *csv, type: IS_SUBCLASS_OF, from: TagClass, to: TagClass, files: "tagclass_isSubclassOf_tagclass_[0-9]*.csv"}
    - {<<: *csv, type: IS_LOCATED_IN, from: Person, to: Place, files: "person_isLocatedIn_place_[0-9]*.csv"}
    - {<<: *csv, type: KNOWS, from: Person, to: Person, files: "person_knows_person_[0-9]*.csv",
       columns: {creationDate: localdatetime}}
    - {<<: *csv, type: HAS_INTEREST, from: Person, to: Tag, files: "person_hasInterest_tag_[0-9]*.csv"}
    - {<<: *csv, type: STUDY_AT, from: Person, to: Organisation, files: "person_studyAt_organisation_[0-9]*.csv",
       columns: {classYear: int}}
    - {<<: *csv, type: WORK_AT, from: Person, to: Organisation, files: "person_workAt_organisation_[0-9]*.csv",
       columns: {workFrom: int}}
    - {<<: *csv, type: LIKES, from: Person, to: Post, files: "person_likes_post_[0-9]*.csv",
       columns: {creationDate: localdatetime}}
    - {<<: *csv, type: LIKES, from: Person, to: Comment, files: "person_likes_comment_[0-9]*.csv",
       columns: {creationDate: localdatetime}}
    - {<<: *csv, type: HAS_MODERATOR, from: Forum, to: Person, files: "forum_hasModerator_person_[0-9]*.csv"}
    - {<<: *csv, type: HAS_MEMBER, from: Forum, to: Person, files: "forum_hasMember_person_[0-9]*.csv",
       columns: {joinDate: localdatetime}}
    - {<<: *csv, type: HAS_TAG, from: Forum, to: Tag, files: "forum_hasTag_tag_[0-9]*.csv"}
    - {<<: *csv, type: CONTAINER_OF, from: Forum, to: Post, files: "forum_containerOf_post_[0-9]*.csv"}
    - {<<: *csv, type: HAS_CREATOR, from: Post, to: Person, files: "post_hasCreator_person_[0-9]*.csv"}
    - {<<: *csv, type: HAS_TAG, from: Post, to: Tag, files: "post_hasTag_tag_[0-9]*.csv"}
    - {<<: *csv, type: IS_LOCATED_IN, from: Post, to: Place, files: "post_isLocatedIn_place_[0-9]*.csv"}
    - {<<: *csv, type: HAS_CREATOR, from: Comment, to: Person, files: "comment_hasCreator_person_[0-9]*.csv"}
    - {<<: *csv, type: HAS_TAG, from: Comment, to: Tag, files: "comment_hasTag_tag_[0-9]*.csv"}
    - {<<: *csv, type: IS_LOCATED_IN, from: Comment, to: Place, files: "comment_isLocatedIn_place_[0-9]*.csv"}
    - {<<: *csv, type: REPLY_OF, from: Comment, to: Post, files: "comment_replyOf_post_[0-9]*.csv"}
    - {<<: *csv, type: REPLY_OF, from: Comment, to: Comment, files: "comment_replyOf_comment_[0-9]*.csv"}

# LDBC has no parameter files for the short reads. Ordering by a remainder spreads a bounded sample over the whole graph.
parameters:
  personId:
    sample: MATCH (person:Person) RETURN person.id ORDER BY person.id % 9973, person.id LIMIT 10000
  messageId:
    sample: MATCH (message:Message) RETURN message.id ORDER BY message.id % 9973, message.id LIMIT 10000

defaults: {class: analytical}

queries:
  interactive:
    # Transitive friends with a certain name.
    complex_query_1_analytical:
      cypher: |
        MATCH (start:Person {id: $personId})-[hops:KNOWS*0..2]-(near)
        WITH start, near, min(size(hops)) AS nearness
        MATCH (near)-[:KNOWS]-(other)
        WHERE other.firstName = $firstName AND other <> start
        WITH other, min(nearness) + 1 AS distance
        ORDER BY distance, other.lastName, other.id
        LIMIT 20
        OPTIONAL MATCH (other)-[study:STUDY_AT]->(university)-[:IS_LOCATED_IN]->(town)
        WITH other, distance,
          collect(CASE WHEN study IS NOT NULL THEN [university.name, study.classYear, town.name] END) AS universities
        OPTIONAL MATCH (other)-[job:WORK_AT]->(company)-[:IS_LOCATED_IN]->(country)
        WITH other, distance, universities,
          collect(CASE WHEN job IS NOT NULL THEN [company.name, job.workFrom, country.name] END) AS companies
        MATCH (other)-[:IS_LOCATED_IN]->(city)
        RETURN other.id AS personId, other.lastName AS lastName, distance, other.birthday AS birthday,
          other.creationDate AS creationDate, other.gender AS gender, other.browserUsed AS browserUsed,
          other.locationIP AS locationIP, other.email AS emails, other.speaks AS languages,
          city.name AS cityName, universities, companies
        ORDER BY distance, lastName, personId
      answer: {sets: [emails, languages, universities, companies]}
      parameters:
        personId, firstName:
          csv: {file: "**/interactive_1_param.txt", separator: "|", types: [int, string]}

    # Recent messages by your friends.
    complex_query_2_analytical:
      cypher: |
        MATCH (:Person {id: $personId})-[:KNOWS]-(friend)<-[:HAS_CREATOR]-(message)
        WHERE message.creationDate < $maxDate
        WITH friend, message
        ORDER BY message.creationDate DESC, message.id
        LIMIT 20
        RETURN friend.id AS personId, friend.firstName AS firstName, friend.lastName AS lastName, message.id AS messageId,
          coalesce(message.content, message.imageFile) AS content, message.creationDate AS creationDate
        ORDER BY creationDate DESC, messageId
      parameters:
        personId, maxDate:
          csv: {file: "**/interactive_2_param.txt", separator: "|", types: [int, localdatetime]}

    # Friends and friends of friends that have been to given countries.
    complex_query_3_analytical:
      cypher: |
        MATCH (start:Person {id: $personId})-[:KNOWS*1..2]-(other)
        WHERE other <> start
        WITH DISTINCT other
        MATCH (other)-[:IS_LOCATED_IN]->()-[:IS_PART_OF]->(home)
        WHERE home.name <> $countryXName AND home.name <> $countryYName
        WITH other, $startDate + duration('P' + toString($durationDays) + 'D') AS endDate
        MATCH (other)<-[:HAS_CREATOR]-(message)-[:IS_LOCATED_IN]->(country)
        WHERE message.creationDate >= $startDate AND message.creationDate < endDate
          AND country.name IN [$countryXName, $countryYName]
        WITH other,
          sum(CASE WHEN country.name = $countryXName THEN 1 ELSE 0 END) AS xCount,
          sum(CASE WHEN country.name = $countryYName THEN 1 ELSE 0 END) AS yCount
        WHERE xCount > 0 AND yCount > 0
        RETURN other.id AS personId, other.firstName AS firstName, other.lastName AS lastName,
          xCount, yCount, xCount + yCount AS total
        ORDER BY total DESC, personId
        LIMIT 20
      parameters:
        personId, startDate, durationDays, countryXName, countryYName:
          csv: {file: "**/interactive_3_param.txt", separator: "|", types: [int, localdatetime, int, string, string]}

    # New topics.
    complex_query_4_analytical:
      cypher: |
        WITH $startDate + duration('P' + toString($durationDays) + 'D') AS endDate
        MATCH (:Person {id: $personId})-[:KNOWS]-()<-[:HAS_CREATOR]-(post:Post)-[:HAS_TAG]->(tag)
        WHERE post.creationDate < endDate
        WITH tag, count(post) AS postCount, count(CASE WHEN post.creationDate < $startDate THEN 1 END) AS earlier
        WHERE earlier = 0
        RETURN tag.name AS tagName, postCount
        ORDER BY postCount DESC, tagName
        LIMIT 10
      parameters:
        personId, startDate, durationDays:
          csv: {file: "**/interactive_4_param.txt", separator: "|", types: [int, localdatetime, int]}

    # New groups.
    complex_query_5_analytical:
      cypher: |
        MATCH (start:Person {id: $personId})-[:KNOWS*1..2]-(other)
        WHERE other <> start
        WITH DISTINCT other
        MATCH (other)<-[membership:HAS_MEMBER]-(forum)
        WHERE membership.joinDate > $minDate
        WITH forum, collect(other) AS newcomers
        OPTIONAL MATCH (forum)-[:CONTAINER_OF]->(post)-[:HAS_CREATOR]->(author)
        WHERE author IN newcomers
        WITH forum, count(post) AS postCount
        RETURN forum.title AS title, postCount
        ORDER BY postCount DESC, forum.id
        LIMIT 20
      parameters:
        personId, minDate:
          csv: {file: "**/interactive_5_param.txt", separator: "|", types: [int, localdatetime]}

    # Tag co-occurrence.
    complex_query_6_analytical:
      cypher: |
        MATCH (start:Person {id: $personId})-[:KNOWS*1..2]-(other)
        WHERE other <> start
        WITH collect(DISTINCT other) AS circle
        MATCH (given:Tag {name: $tagName})<-[:HAS_TAG]-(post:Post)-[:HAS_CREATOR]->(author)
        WHERE author IN circle
        WITH given, post
        MATCH (post)-[:HAS_TAG]->(tag)
        WHERE tag <> given
        RETURN tag.name AS tagName, count(post) AS postCount
        ORDER BY postCount DESC, tagName
        LIMIT 10
      parameters:
        personId, tagName:
          csv: {file: "**/interactive_6_param.txt", separator: "|", types: [int, string]}

    # Recent likers. The vendors have no common way to subtract two times.
    complex_query_7_analytical:
      neo4j: |
        MATCH (start:Person {id: $personId})<-[:HAS_CREATOR]-(message)<-[liking:LIKES]-(liker)
        WITH start, liker, message, liking.creationDate AS at
        ORDER BY at DESC, message.id
        WITH start, liker, head(collect({at: at, message: message})) AS latest
        ORDER BY latest.at DESC, liker.id
        LIMIT 20
        OPTIONAL MATCH (start)-[friendship:KNOWS]-(liker)
        RETURN liker.id AS personId, liker.firstName AS firstName, liker.lastName AS lastName, latest.at AS likeDate,
          latest.message.id AS messageId, coalesce(latest.message.content, latest.message.imageFile) AS content,
          duration.inSeconds(latest.message.creationDate, latest.at).minutes AS minutesLatency,
          friendship IS NULL AS isNew
        ORDER BY likeDate DESC, personId
      memgraph: |
        MATCH (start:Person {id: $personId})<-[:HAS_CREATOR]-(message)<-[liking:LIKES]-(liker)
        WITH start, liker, message, liking.creationDate AS at
        ORDER BY at DESC, message.id
        WITH start, liker, head(collect({at: at, message: message})) AS latest
        ORDER BY latest.at DESC, liker.id
        LIMIT 20
        OPTIONAL MATCH (start)-[friendship:KNOWS]-(liker)
        RETURN liker.id AS personId, liker.firstName AS firstName, liker.lastName AS lastName, latest.at AS likeDate,
          latest.message.id AS messageId, coalesce(latest.message.content, latest.message.imageFile) AS content,
          (latest.at - latest.message.creationDate).day * 1440 + (latest.at - latest.message.creationDate).minute AS minutesLatency,
          friendship IS NULL AS isNew
        ORDER BY likeDate DESC, personId
      parameters:
        personId:
          csv: {file: "**/interactive_7_param.txt", separator: "|", types: [int]}

    # Recent replies.
    complex_query_8_analytical:
      cypher: |
        MATCH (:Person {id: $personId})<-[:HAS_CREATOR]-()<-[:REPLY_OF]-(reply)
        WITH reply
        ORDER BY reply.creationDate DESC, reply.id
        LIMIT 20
        MATCH (reply)-[:HAS_CREATOR]->(author)
        RETURN author.id AS personId, author.firstName AS firstName, author.lastName AS lastName,
          reply.creationDate AS creationDate, reply.id AS commentId, reply.content AS content
        ORDER BY creationDate DESC, commentId
      parameters:
        personId:
          csv: {file: "**/interactive_8_param.txt", separator: "|", types: [int]}

    # Recent messages by friends or friends of friends.
    complex_query_9_analytical:
      cypher: |
        MATCH (start:Person {id: $personId})-[:KNOWS*1..2]-(other)
        WHERE other <> start
        WITH DISTINCT other
        MATCH (other)<-[:HAS_CREATOR]-(message)
        WHERE message.creationDate < $maxDate
        WITH other, message
        ORDER BY message.creationDate DESC, message.id
        LIMIT 20
        RETURN other.id AS personId, other.firstName AS firstName, other.lastName AS lastName, message.id AS messageId,
          coalesce(message.content, message.imageFile) AS content, message.creationDate AS creationDate
        ORDER BY creationDate DESC, messageId
      parameters:
        personId, maxDate:
          csv: {file: "**/interactive_9_param.txt", separator: "|", types: [int, localdatetime]}

    # Friend recommendation.
    complex_query_10_analytical:
      cypher: |
        MATCH (start:Person {id: $personId})-[hops:KNOWS*1..2]-(other)
        WHERE other <> start
        WITH start, other, min(size(hops)) AS distance
        WITH start, other, distance, other.birthday AS birthday
        WHERE distance = 2
          AND (birthday.month = $month AND birthday.day >= 21 OR birthday.month = $month % 12 + 1 AND birthday.day < 22)
        OPTIONAL MATCH (other)<-[:HAS_CREATOR]-(post:Post)
        WITH start, other, post
        OPTIONAL MATCH (post)-[:HAS_TAG]->(tag)<-[:HAS_INTEREST]-(start)
        WITH other, post, count(tag) AS interesting
        WITH other, sum(CASE WHEN post IS NULL THEN 0 WHEN interesting > 0 THEN 1 ELSE -1 END) AS commonInterestScore
        MATCH (other)-[:IS_LOCATED_IN]->(city)
        RETURN other.id AS personId, other.firstName AS firstName, other.lastName AS lastName,
          commonInterestScore, other.gender AS gender, city.name AS cityName
        ORDER BY commonInterestScore DESC, personId
        LIMIT 10
      parameters:
        personId, month:
          csv: {file: "**/interactive_10_param.txt", separator: "|", types: [int, int]}

    # Job referral.
    complex_query_11_analytical:
      cypher: |
        MATCH (start:Person {id: $personId})-[:KNOWS*1..2]-(other)
        WHERE other <> start
        WITH DISTINCT other
        MATCH (other)-[job:WORK_AT]->(company)-[:IS_LOCATED_IN]->(country)
        WHERE job.workFrom < $workFromYear AND country.name = $countryName
        RETURN other.id AS personId, other.firstName AS firstName, other.lastName AS lastName,
          company.name AS companyName, job.workFrom AS workFrom
        ORDER BY workFrom, personId, companyName DESC
        LIMIT 10
      parameters:
        personId, countryName, workFromYear:
          csv: {file: "**/interactive_11_param.txt", separator: "|", types: [int, string, int]}

    # Expert search.
    complex_query_12_analytical:
      cypher: |
        MATCH (:TagClass {name: $tagClassName})<-[:IS_SUBCLASS_OF*0..]-(descendant)
        WITH collect(descendant) AS tagClasses
        MATCH (:Person {id: $personId})-[:KNOWS]-(friend)<-[:HAS_CREATOR]-(reply)
          -[:REPLY_OF]->(:Post)-[:HAS_TAG]->(tag)-[:HAS_TYPE]->(tagClass)
        WHERE tagClass IN tagClasses
        WITH friend, collect(DISTINCT tag.name) AS tagNames, count(DISTINCT reply) AS replyCount
        RETURN friend.id AS personId, friend.firstName AS firstName, friend.lastName AS lastName, tagNames, replyCount
        ORDER BY replyCount DESC, personId
        LIMIT 20
      answer: {sets: [tagNames]}
      parameters:
        personId, tagClassName:
          csv: {file: "**/interactive_12_param.txt", separator: "|", types: [int, string]}

    # Single shortest path.
    complex_query_13_analytical:
      neo4j: |
        MATCH (one:Person {id: $person1Id})
        MATCH (two:Person {id: $person2Id})
        OPTIONAL MATCH route = shortestPath((one)-[:KNOWS*0..]-(two))
        RETURN coalesce(length(route), -1) AS shortestPathLength
      memgraph: |
        MATCH (one:Person {id: $person1Id})
        MATCH (two:Person {id: $person2Id})
        WITH one, two
        OPTIONAL MATCH (one)-[hops:KNOWS *BFS]-(two)
        RETURN CASE WHEN one = two THEN 0 ELSE coalesce(size(hops), -1) END AS shortestPathLength
      parameters:
        person1Id, person2Id:
          csv: {file: "**/interactive_13_param.txt", separator: "|", types: [int, int]}

    # Trusted connection paths. Memgraph first finds the distance, so that its search for all paths stops there.
    complex_query_14_analytical:
      neo4j: |
        MATCH (one:Person {id: $person1Id})
        MATCH (two:Person {id: $person2Id})
        WITH one, two
        WHERE one <> two
        MATCH route = allShortestPaths((one)-[:KNOWS*]-(two))
        WITH relationships(route) AS steps, reduce(ids = [], person IN nodes(route) | ids + [person.id]) AS personIdsInPath
        UNWIND steps AS step
        WITH personIdsInPath, startNode(step) AS a, endNode(step) AS b
        OPTIONAL MATCH (a)<-[:HAS_CREATOR]-(byA)-[:REPLY_OF]-(byB)-[:HAS_CREATOR]->(b)
        RETURN personIdsInPath,
          sum(CASE WHEN byA IS NULL THEN 0.0 WHEN byA:Post OR byB:Post THEN 1.0 ELSE 0.5 END) AS pathWeight
        ORDER BY pathWeight DESC
      memgraph: |
        MATCH (one:Person {id: $person1Id})
        MATCH (two:Person {id: $person2Id})
        WITH one, two
        MATCH (one)-[hops:KNOWS *BFS]-(two)
        WITH one, two, size(hops) AS distance
        MATCH route = (one)-[:KNOWS *ALLSHORTEST (edge, person | 1) total (edge, person, soFar | size(soFar) <= distance)]-(two)
        WITH relationships(route) AS steps, reduce(ids = [], person IN nodes(route) | ids + [person.id]) AS personIdsInPath
        UNWIND steps AS step
        WITH personIdsInPath, startNode(step) AS a, endNode(step) AS b
        OPTIONAL MATCH (a)<-[:HAS_CREATOR]-(byA)-[:REPLY_OF]-(byB)-[:HAS_CREATOR]->(b)
        RETURN personIdsInPath,
          sum(CASE WHEN byA IS NULL THEN 0.0 WHEN byA:Post OR byB:Post THEN 1.0 ELSE 0.5 END) AS pathWeight
        ORDER BY pathWeight DESC
      parameters:
        person1Id, person2Id:
          csv: {file: "**/interactive_14_param.txt", separator: "|", types: [int, int]}

    # Profile of a person.
    short_query_1_read:
      class: read
      cypher: |
        MATCH (person:Person {id: $personId})-[:IS_LOCATED_IN]->(city)
        RETURN person.firstName AS firstName, person.lastName AS lastName, person.birthday AS birthday,
          person.locationIP AS locationIP, person.browserUsed AS browserUsed, city.id AS cityId,
          person.gender AS gender, person.creationDate AS creationDate

    # Recent messages of a person.
    short_query_2_read:
      class: read
      cypher: |
        MATCH (:Person {id: $personId})<-[:HAS_CREATOR]-(message)
        WITH message
        ORDER BY message.creationDate DESC, message.id DESC
        LIMIT 10
        MATCH (message)-[:REPLY_OF*0..]->(post:Post)-[:HAS_CREATOR]->(poster)
        RETURN message.id AS messageId, coalesce(message.content, message.imageFile) AS content,
          message.creationDate AS creationDate, post.id AS postId,
          poster.id AS posterId, poster.firstName AS firstName, poster.lastName AS lastName
        ORDER BY creationDate DESC, messageId DESC

    # Friends of a person.
    short_query_3_read:
      class: read
      cypher: |
        MATCH (:Person {id: $personId})-[friendship:KNOWS]-(friend)
        RETURN friend.id AS personId, friend.firstName AS firstName, friend.lastName AS lastName,
          friendship.creationDate AS friendsSince
        ORDER BY friendsSince DESC, personId

    # Content of a message.
    short_query_4_read:
      class: read
      cypher: |
        MATCH (message:Message {id: $messageId})
        RETURN message.creationDate AS creationDate, coalesce(message.content, message.imageFile) AS content

    # Creator of a message.
    short_query_5_read:
      class: read
      cypher: |
        MATCH (:Message {id: $messageId})-[:HAS_CREATOR]->(person)
        RETURN person.id AS personId, person.firstName AS firstName, person.lastName AS lastName

    # Forum of a message.
    short_query_6_read:
      class: read
      cypher: |
        MATCH (:Message {id: $messageId})-[:REPLY_OF*0..]->()<-[:CONTAINER_OF]-(forum)-[:HAS_MODERATOR]->(moderator)
        RETURN forum.id AS forumId, forum.title AS title,
          moderator.id AS moderatorId, moderator.firstName AS firstName, moderator.lastName AS lastName

    # Replies of a message. Most messages have none, so it draws from those that have.
    short_query_7_read:
      class: read
      cypher: |
        MATCH (author)<-[:HAS_CREATOR]-(:Message {id: $messageId})<-[:REPLY_OF]-(reply)-[:HAS_CREATOR]->(replier)
        OPTIONAL MATCH (author)-[friendship:KNOWS]-(replier)
        RETURN reply.id AS commentId, reply.content AS content, reply.creationDate AS creationDate,
          replier.id AS personId, replier.firstName AS firstName, replier.lastName AS lastName,
          friendship IS NOT NULL AS knows
        ORDER BY creationDate DESC, personId
      parameters:
        messageId:
          sample: |
            MATCH (message:Message)<-[:REPLY_OF]-()
            WITH DISTINCT message.id AS id
            RETURN id ORDER BY id % 9973, id LIMIT 10000
