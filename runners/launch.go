package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
)

const (
	defaultStartTimeout = 3 * time.Minute
	// slowRecovery, in bytes a second, is far below what any server manages.
	slowRecovery = 2 << 20
	// A server that listens, is not ready and uses less than idleCPU within silentPeriod is stuck. A slow one is busy.
	silentPeriod = 2 * time.Second
	idleCPU      = 20 * time.Millisecond
)

var errSilent = errors.New("it listened, but neither answered nor worked")

// A StartError says that a server did not become ready.
type StartError struct{ Err error }

func (e StartError) Error() string { return e.Err.Error() }
func (e StartError) Unwrap() error { return e.Err }

func (r *Runner) startTimeout(dataBytes int64) time.Duration {
	return cmp.Or(r.site.StartTimeout, defaultStartTimeout+time.Duration(dataBytes/slowRecovery)*time.Second)
}

func (r *Runner) launchEmpty(ctx context.Context, importing bool) (*Server, error) {
	return r.launch(ctx, Launch{Importing: importing}, func(home string) error {
		if initializer, ok := r.installation.(Initializer); ok {
			return initializer.Initialize(ctx, home)
		}
		return nil
	})
}

// launch returns a ready server in a new home that fill has filled. It replaces, once,
// a server that is stuck, or whose free port another program took first.
func (r *Runner) launch(ctx context.Context, l Launch, fill func(home string) error) (*Server, error) {
	s, err := r.launchOnce(ctx, l, fill, true)
	fixed, _ := r.site.FixedPort()
	if errors.Is(err, errSilent) {
		r.warn(results.NewCaveat(ServerReplaced, "A server listened but did not answer as it started, and was replaced by a new one."))
	} else if fixed != 0 || !errors.Is(err, errPortTaken) {
		return s, err
	}
	return r.launchOnce(ctx, l, fill, false)
}

func (r *Runner) launchOnce(ctx context.Context, l Launch, fill func(home string) error, giveUpIfSilent bool) (_ *Server, err error) {
	began := time.Now()
	l.Home, err = r.site.newHome()
	s := r.newServer(l.Home)
	if err == nil {
		err = fill(l.Home)
	}
	s.Restore = time.Since(began)
	if err == nil {
		err = s.start(ctx, l, giveUpIfSilent)
	}
	if err != nil {
		return nil, StartError{errors.Join(WithDiskState(err, r.site.Cache), s.Stop())}
	}
	return s, nil
}

func (s *Server) start(ctx context.Context, l Launch, giveUpIfSilent bool) (err error) {
	r := s.runner
	timeout := r.startTimeout(l.Restored.Import.DiskBytes)
	ctx, cancel := context.WithTimeoutCause(database.WithTimeout(ctx, 0), timeout, fmt.Errorf("it was not ready within %s", timeout))
	defer cancel()
	if l.Port, err = r.choosePort(); err != nil {
		return fmt.Errorf("start %s: %w", r.info.Vendor, err)
	}
	c, err := r.installation.Command(l)
	if err != nil {
		return err
	}
	c.Home, c.serves, c.port = s.Home, true, l.Port
	began := time.Now()
	if s.process, err = r.site.place.start(ctx, c); err != nil {
		return fmt.Errorf("start %s: %w", r.info.Vendor, err)
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	go func() { giveUp(watchStart(ctx, s.process, l.Port, giveUpIfSilent)) }()
	err = s.awaitReady(ctx, l.Port)
	s.Startup = time.Since(began)
	if checker, ok := r.installation.(Checker); ok && err == nil {
		err = checker.Check(ctx, s.Conn(), l)
	}
	if err == nil && len(s.Databases) > 0 {
		err = s.connect(ctx, s.Endpoint)
	}
	if errors.Is(err, context.Canceled) {
		return err
	} else if err != nil {
		return r.installation.Blame(s.WithLog(fmt.Errorf("start %s: %w", r.info.Vendor, err)))
	}
	if c, ok := s.process.(*container); ok {
		s.Network, s.NetworkURI = c.network, r.vendor.Schemes()[0]+"://"+c.networkAddress()
	}
	return nil
}

func (r *Runner) choosePort() (int, error) {
	switch port, _ := r.site.FixedPort(); {
	case port != 0:
		return port, checkPort(port)
	case r.site.Contained():
		return 0, nil
	}
	return freePort()
}

// watchStart returns why a starting server will never be ready, or nil once ctx has ended.
func watchStart(ctx context.Context, p process, port int, giveUpIfSilent bool) error {
	for before := time.Duration(-1); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-p.ended():
			return fmt.Errorf("it ended before it was ready: %w", endOf(p))
		case <-time.After(silentPeriod):
		}
		g := p.gauge(ctx)
		if g == nil && hasListener(ctx, port) && p.gauge(ctx) == nil {
			return fmt.Errorf("port %d %w", port, errPortTaken)
		}
		// The engine reads a container whether or not anything in it listens.
		if _, ofEngine := g.(engineGauge); g == nil || ofEngine || !giveUpIfSilent {
			continue
		}
		if now, err := g.read(); err == nil && before >= 0 && now.cpu-before < idleCPU {
			return errSilent
		} else if err == nil {
			before = now.cpu
		}
	}
}

// awaitReady polls with whole handshakes, because a bare connection can deadlock a Memgraph 2.14 that is starting.
// The pause is a fiftieth of the time so far, which bounds both the error of Startup and the cost of asking.
func (s *Server) awaitReady(ctx context.Context, port int) error {
	r := s.runner
	s.Endpoint = database.Endpoint{URI: r.vendor.Schemes()[0] + "://" + s.process.address()}
	lastAnswer := errors.New("it did not answer")
	for began := time.Now(); ; {
		conn, err := r.vendor.Connect(ctx, s.Endpoint)
		if err == nil {
			// Memgraph lives on without its port, so an answer there proves nothing.
			if s.gauge = s.process.gauge(ctx); s.gauge == nil && hasListener(ctx, port) {
				conn.Close()
				return fmt.Errorf("port %d %w", port, errPortTaken)
			}
			if _, err = conn.Run(ctx, r.installation.Probe(), nil); err == nil && s.gauge != nil {
				s.conns = []database.Conn{conn}
				return nil
			}
			conn.Close()
		}
		if ctx.Err() == nil && err != nil {
			lastAnswer = err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w (%s)", context.Cause(ctx), lastAnswer.Error())
		case <-time.After(min(time.Millisecond+time.Since(began)/50, 50*time.Millisecond)):
		}
	}
}
