package bench

import (
	"context"
	"fmt"

	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/remote"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// A crew is the remote clients of the running server, with what they were started for.
type crew struct {
	*remote.Fleet
	launcher *remote.Launcher
	server   remote.Server
}

// openLaunchers finds out before any import whether the clusters would run the clients.
func (s *Session) openLaunchers(ctx context.Context, steps []*Step) (err error) {
	s.launchers = map[string]*remote.Launcher{}
	for _, step := range steps {
		config := step.Method.LoadOn
		if id := querygen.Digest(config); config.Remote() && s.launchers[id] == nil {
			if s.launchers[id], err = remote.Open(ctx, config, s.options.Progress); err != nil {
				return err
			}
		}
	}
	return nil
}

// hire starts a job's remote clients, if it has any. They come before the warm-up and
// run that too, so that the server does not cool while it waits for them.
func (st *stage) hire(ctx context.Context, j *job) error {
	s := st.session
	launcher := s.launchers[querygen.Digest(j.Method.LoadOn)]
	server := remote.Server{Endpoint: st.server.Endpoint, Engine: st.runner.Engine(), Network: st.server.Network, NetworkURI: st.server.NetworkURI}
	if s.crew != nil && s.crew.launcher == launcher && s.crew.server == server {
		return nil
	}
	if s.dismiss(); launcher == nil {
		return nil
	}
	fleet, err := launcher.Start(ctx, server)
	if err == nil {
		s.crew = &crew{fleet, launcher, server}
	}
	return err
}

// dismiss does not fail a run: clients that cannot be removed have ended all the same.
func (s *Session) dismiss() {
	if s.crew == nil {
		return
	}
	if err := s.crew.Close(); err != nil {
		s.options.Progress.Note("%v", err)
	}
	s.crew = nil
}

// send runs a load on the hired clients, or else from this process.
func (s *Session) send(ctx context.Context, job load.Job, hooks load.Hooks) (*results.Load, error) {
	if s.crew != nil {
		return s.crew.Run(ctx, job, hooks)
	}
	return job.Run(ctx, hooks)
}

// skewWords continues the line that announces a load.
func skewWords(s *results.Load) string {
	if s.StartSkewError == 0 {
		return ""
	}
	return fmt.Sprintf(", start skew %s ± %s", results.Mean.Format(s.StartSkew), results.Mean.Format(s.StartSkewError))
}
