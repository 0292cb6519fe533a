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
)

func (r *Runner) withStartTimeout(ctx context.Context, dataBytes int64) (context.Context, context.CancelFunc) {
	timeout := cmp.Or(r.config.StartTimeout, defaultStartTimeout+time.Duration(dataBytes/slowRecovery)*time.Second)
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it was not ready within %s", timeout))
}

// launch starts a server on a home, which it then owns, and waits until it is ready.
func (r *Runner) launch(ctx context.Context, l launch) (*Server, error) {
	ctx, cancel := r.withStartTimeout(ctx, l.restored.Import.DiskBytes)
	defer cancel()
	s := r.newServer(l.home)
	err := s.start(ctx, l)
	// Another program can take a free port before the server does.
	if fixed, _ := r.config.fixedPort(); fixed == 0 && s.process != nil && errors.Is(err, errPortTaken) {
		if err = s.process.kill(); err == nil {
			err = s.start(ctx, l)
		}
	}
	if err == nil {
		err = r.vendor.check(ctx, s.client.On(""), l.importing)
	}
	if err != nil {
		err = fmt.Errorf("start %s: %w", r.info.Vendor, err)
		if s.process != nil && !errors.Is(err, context.Canceled) {
			err = r.vendor.blame(s.withLog(err))
		}
		return nil, errors.Join(withDiskState(err, r.config.CacheDir), s.Stop())
	}
	return s, nil
}

func (s *Server) start(ctx context.Context, l launch) (err error) {
	r := s.runner
	if l.port, err = r.choosePort(); err != nil {
		return err
	}
	c, err := r.vendor.command(l)
	if err != nil {
		return err
	}
	c.home, c.serves, c.port = s.home, true, l.port
	began := time.Now()
	process, err := r.place.start(ctx, c)
	if err != nil {
		return err
	}
	s.process = process
	if err := s.awaitReady(ctx); err != nil {
		return err
	}
	s.Startup = time.Since(began)
	s.Endpoint, s.gauge = s.client.Endpoint, process.gauge(ctx)
	if len(s.Databases) > 0 {
		s.client = s.client.On(s.Databases[0])
		s.Endpoint = s.client.Endpoint
	}
	if c, ok := process.(*container); ok {
		s.Network, s.NetworkURI = c.network, c.networkURI()
	}
	return nil
}

func (r *Runner) choosePort() (int, error) {
	switch port, _ := r.config.fixedPort(); {
	case port != 0:
		return port, checkPort(port)
	case r.config.Place == results.Docker:
		return 0, nil
	}
	return freePort()
}

// awaitReady polls until a real query is answered. The pause is a fiftieth of
// the time so far, which bounds both the error of Startup and the cost of asking.
func (s *Server) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func(p process) {
		if awaitEnd(ctx, p) {
			cancel(fmt.Errorf("it ended before it was ready: %w", endOf(p)))
		}
	}(s.process)
	lastAnswer := errors.New("its port never opened")
	for began := time.Now(); ; {
		address, listening, err := s.process.listening(ctx)
		if err != nil && ctx.Err() == nil {
			return err
		}
		if listening {
			if lastAnswer = s.connect(ctx, address); lastAnswer == nil {
				return nil
			}
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w (%s)", context.Cause(ctx), lastAnswer.Error())
		case <-time.After(min(time.Millisecond+time.Since(began)/50, 50*time.Millisecond)):
		}
	}
}

func (s *Server) connect(ctx context.Context, address string) error {
	client, err := database.Connect(ctx, database.Endpoint{URI: "bolt://" + address})
	if err != nil {
		return err
	}
	if _, err := client.Run(ctx, s.runner.vendor.probe(), nil); err != nil {
		client.Close()
		return err
	}
	s.client = client
	return nil
}
