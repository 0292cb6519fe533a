package remote

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/remote/wire"
	"github.com/benchgraph/benchgraph/internal/version"
)

// maxSilence is how long a client may send nothing, not even its pulse, before it counts as lost.
const maxSilence = 12 * wire.Pulse

// A Fleet is running clients. It takes one job after another, so that a measurement follows its warm-up at once.
type Fleet struct {
	clients []*client
	// uri is the server's address as the clients see it.
	uri string
	// version is the release that the clients run.
	version string
	// broken is why the fleet takes no more jobs.
	broken error

	events    chan event
	closing   chan struct{}
	listening sync.WaitGroup
	// remove deletes whatever ran the clients.
	remove func() error
}

func newFleet(links []link, uri string, silence time.Duration, remove func() error) *Fleet {
	f := &Fleet{uri: uri, remove: remove, events: make(chan event, 16*len(links)), closing: make(chan struct{})}
	for i, l := range links {
		c := &client{link: l}
		f.clients = append(f.clients, c)
		f.listening.Go(func() {
			c.listen(silence, func(e event) {
				e.from = i
				select {
				case f.events <- e:
				case <-f.closing:
				}
			})
		})
	}
	return f
}

// Close ends the clients and removes what ran them.
func (f *Fleet) Close() error {
	close(f.closing)
	for _, c := range f.clients {
		_ = c.Close()
	}
	f.listening.Wait()
	return f.remove()
}

// greet gives the clients a password, unless that is empty, and checks that they speak this protocol.
func (f *Fleet) greet(ctx context.Context, password string) error {
	hello := wire.Message{Kind: wire.Hello, Protocol: wire.Protocol, Version: version.String(), Password: password}
	return f.ask(ctx, hello, func(answer event, _ time.Time) error {
		if f.version = answer.Version; answer.Protocol != wire.Protocol {
			return fault.Input("%s runs boltclient %s, which benchgraph %s cannot drive: use an image of the same release",
				f.clients[answer.from].name(), answer.Version, version.String())
		}
		return nil
	})
}

// ask sends a question to every client, and passes on each answer with the time at which it was asked for.
func (f *Fleet) ask(ctx context.Context, question wire.Message, handle func(answer event, asked time.Time) error) error {
	asked := make([]time.Time, len(f.clients))
	for i, c := range f.clients {
		asked[i] = time.Now()
		if err := c.send(question); err != nil {
			return err
		}
	}
	for range f.clients {
		answer, err := f.receive(ctx)
		if err == nil && answer.Kind != question.Kind {
			err = f.unexpected(answer)
		}
		if err == nil {
			err = handle(answer, asked[answer.from])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *Fleet) receive(ctx context.Context) (event, error) {
	select {
	case e := <-f.events:
		if e.lost == nil {
			return e, nil
		}
		// The others must not go on loading the server while the reason is looked up.
		for i, c := range f.clients {
			if i != e.from {
				_ = c.Close()
			}
		}
		return e, f.clients[e.from].loss(e.lost)
	case <-ctx.Done():
		return event{}, context.Cause(ctx)
	}
}

func (f *Fleet) unexpected(e event) error {
	return fmt.Errorf("%s sent an unexpected %q message", f.clients[e.from].name(), e.Kind)
}

// compareClocks reads each client's clock several times. As in NTP, it trusts the quickest
// exchange, and takes that reading to lie halfway between question and answer.
func (f *Fleet) compareClocks(ctx context.Context) error {
	const rounds = 7
	type reading struct{ trip, ahead time.Duration }
	readings := make([][]reading, len(f.clients))
	for range rounds {
		err := f.ask(ctx, wire.Message{Kind: wire.Clock}, func(answer event, asked time.Time) error {
			trip := answer.received.Sub(asked)
			readings[answer.from] = append(readings[answer.from], reading{trip, answer.Time.Sub(asked.Add(trip / 2))})
			return nil
		})
		if err != nil {
			return err
		}
	}
	for i, c := range f.clients {
		r := readings[i]
		slices.SortFunc(r, func(a, b reading) int { return cmp.Compare(a.trip, b.trip) })
		c.ahead, c.bestTrip, c.usualTrip = r[0].ahead, r[0].trip, r[len(r)/2].trip
	}
	return nil
}
