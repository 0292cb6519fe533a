// count_users
MATCH (s:User) RETURN count(s);

// name: rename
// class: update
// weight: 2
// parameters: {name: {string: [3, 6]}}
// expect: {rows: 0}
// answer: {ignore: name}
MATCH (s:User {id: $id}) SET s.name = $name;

:begin
CREATE (:Visit);
MATCH (v:Visit) RETURN count(v);
:commit
