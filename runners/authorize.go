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
	if r.external != nil {
		return "benchgraph creates no user on a server that it did not start"
	}
	if authorizer, ok := r.installation.(Authorizer); ok {
		return authorizer.WhyNoAuthorization(r.facts)
	}
	return "benchgraph has no fine-grained grants for " + r.vendor.Title()
}

// Authorize creates a user whose every access is checked against fine-grained grants, and
// makes Endpoint and Conn that user's. From then on the server admits nobody else.
func (s *Server) Authorize(ctx context.Context) error {
	if reason := s.runner.WhyNoAuthorization(); reason != "" {
		return errors.New(reason)
	}
	user := s.Endpoint
	user.User, user.Password = authorizedUser, rand.Text()
	create, grants, _ := s.runner.installation.(Authorizer).Authorization(user.User, user.Password)
	// The error must not quote this statement, which holds the password.
	if _, err := s.Conn().Run(ctx, create, nil); err != nil {
		return s.explain(ctx, fmt.Errorf("create the authorized user: %w", err))
	}
	err := s.connect(ctx, user)
	if err == nil {
		err = database.Execute(ctx, s.Conn(), grants...)
	}
	if err == nil {
		// A connection keeps the rights that its user had when it logged in.
		err = s.connect(ctx, user)
	}
	return s.explain(ctx, err)
}

// Deauthorize undoes Authorize, for a server that is used on without a restart.
func (s *Server) Deauthorize(ctx context.Context) error {
	_, _, drop := s.runner.installation.(Authorizer).Authorization(authorizedUser, "")
	err := database.Execute(ctx, s.Conn(), drop)
	if err == nil {
		err = s.connect(ctx, database.Endpoint{URI: s.Endpoint.URI})
	}
	return s.explain(ctx, err)
}
