package runners

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/benchgraph/benchgraph/internal/database"
)

const authorizedUser = "benchgraph"

// WhyNoAuthorization says, after Prepare, why the authorization pass cannot run. It is empty when it can.
func (r *Runner) WhyNoAuthorization() string {
	switch {
	case r.external != nil:
		return "benchgraph creates no user on a server that it did not start"
	case r.info.Vendor == database.Neo4j && r.facts.Edition == enterprise:
		return "the pass uses Memgraph's fine-grained grants, and Neo4j runs without authentication"
	case r.info.Vendor == database.Neo4j:
		return "Neo4j Community has no fine-grained privileges"
	case r.facts.Edition != enterprise:
		return "fine-grained grants need a Memgraph enterprise licence (MEMGRAPH_ENTERPRISE_LICENSE and MEMGRAPH_ORGANIZATION_NAME)"
	}
	return ""
}

// Authorize creates a user whose every access is checked against fine-grained grants, and
// makes Endpoint and Client that user's. From then on the server admits nobody else.
func (s *Server) Authorize(ctx context.Context) (database.Endpoint, error) {
	if reason := s.runner.WhyNoAuthorization(); reason != "" {
		return database.Endpoint{}, errors.New(reason)
	}
	user := s.Endpoint
	user.User, user.Password = authorizedUser, rand.Text()
	// The error must not quote this statement, which holds the password.
	if _, err := s.client.Run(ctx, fmt.Sprintf("CREATE USER %s IDENTIFIED BY '%s'", user.User, user.Password), nil); err != nil {
		return database.Endpoint{}, s.explain(ctx, fmt.Errorf("create the authorized user: %w", err))
	}
	if err := s.logIn(ctx, user); err != nil {
		return database.Endpoint{}, err
	}
	for _, grant := range memgraphGrants(s.runner.info.Version, user.User, s.Databases) {
		if err := statement(grant)(ctx, s.client); err != nil {
			return database.Endpoint{}, s.explain(ctx, err)
		}
	}
	// A connection keeps the rights that its user had when it logged in.
	return user, s.logIn(ctx, user)
}

// Deauthorize undoes Authorize, for a server that is used on without a restart.
func (s *Server) Deauthorize(ctx context.Context) error {
	if err := statement("DROP USER "+authorizedUser)(ctx, s.client); err != nil {
		return s.explain(ctx, err)
	}
	anybody := s.Endpoint
	anybody.User, anybody.Password = "", ""
	return s.logIn(ctx, anybody)
}

func (s *Server) logIn(ctx context.Context, endpoint database.Endpoint) error {
	client, err := database.Connect(ctx, endpoint)
	if err != nil {
		return s.explain(ctx, err)
	}
	s.client.Close()
	s.client, s.Endpoint = client, endpoint
	return nil
}

// memgraphGrants allow everything, label by label, so that every access is checked and none is refused.
func memgraphGrants(version, user string, databases []string) []string {
	grants := []string{"ALL PRIVILEGES", "CREATE_DELETE ON LABELS *", "CREATE_DELETE ON EDGE_TYPES *"}
	if atLeast(version, "3.7") {
		const all = "CREATE, READ, UPDATE, DELETE"
		grants = []string{"ALL PRIVILEGES", all + " ON NODES CONTAINING LABELS *", all + " ON EDGES OF TYPE *"}
	}
	if len(databases) > 0 {
		grants = append(grants, "DATABASE *")
	}
	for i, grant := range grants {
		grants[i] = "GRANT " + grant + " TO " + user
	}
	return grants
}
