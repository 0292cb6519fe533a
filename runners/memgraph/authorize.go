package memgraph

import (
	"fmt"

	"github.com/benchgraph/benchgraph/internal/release"
	"github.com/benchgraph/benchgraph/runners"
)

func (*installation) WhyNoAuthorization(facts runners.Facts) string {
	if facts.Edition == runners.Enterprise {
		return ""
	}
	return "fine-grained grants need a Memgraph enterprise licence (MEMGRAPH_ENTERPRISE_LICENSE and MEMGRAPH_ORGANIZATION_NAME)"
}

// Authorization allows everything but one label and one type that nothing has. The server checks no access of a user without a restriction.
func (m *installation) Authorization(user, password string) (create string, grants []string, drop string) {
	const all, unused = "GRANT CREATE, READ, UPDATE, DELETE", " :BenchgraphUnused"
	labels, types, allow, forbid := " ON NODES CONTAINING LABELS", " ON EDGES OF TYPE", all, "DENY READ"
	switch version := m.identity.Version; {
	case !release.AtLeast(version, "3.7"):
		labels, types, allow, forbid = " ON LABELS", " ON EDGE_TYPES", "GRANT CREATE_DELETE", "GRANT NOTHING"
	case !release.AtLeast(version, "3.10"):
		forbid = "GRANT NOTHING"
	}
	grants = []string{"GRANT ALL PRIVILEGES", allow + labels + " *", allow + types + " *", forbid + labels + unused, forbid + types + unused}
	if len(m.Databases) > 0 {
		grants = append(grants, "GRANT DATABASE *")
	}
	for i := range grants {
		grants[i] += " TO " + user
	}
	return fmt.Sprintf("CREATE USER %s IDENTIFIED BY '%s'", user, password), grants, "DROP USER " + user
}
