package load

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"github.com/benchgraph/benchgraph/internal/protocols"
)

// A link is a connection that is logged in.
type link struct {
	codec   protocols.Codec
	address string
	// conn is socket, or TLS on top of it.
	conn   net.Conn
	socket *socket
	// owner is set once a loop has taken the link.
	owner  *worker
	closed bool
}

func (k *link) encrypted() bool {
	_, is := k.conn.(*tls.Conn)
	return is
}

// hangUp closes a link that no loop has taken.
func (k *link) hangUp() {
	_, _ = k.conn.Write(k.codec.Goodbye(nil))
	_ = k.socket.Close()
}

// dial connects to one server and holds the first conversation.
func (r *run) dial(ctx context.Context, address string, converse func(*link) error) (*link, error) {
	conn, err := (&net.Dialer{Timeout: r.timeouts.connect}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	k := &link{address: address, socket: &socket{Conn: conn}}
	k.conn = k.socket
	if r.target.tls != nil {
		config := r.target.tls.Clone()
		config.ServerName, _, _ = net.SplitHostPort(address)
		k.conn = tls.Client(k.socket, config)
		if asker, ok := r.target.protocol.(protocols.TLSAsker); ok {
			if err := r.converse(ctx, k, func(k *link) error { return asker.AskForTLS(k.socket) }); err != nil {
				return k, err
			}
		}
	}
	if err = r.converse(ctx, k, converse); err != nil && address != r.target.address {
		err = fmt.Errorf("%s, from the routing table: %w", address, err)
	}
	return k, err
}

// visit is the run's protocols.Visit.
func (r *run) visit(ctx context.Context, address string, converse func(io.ReadWriter) error) error {
	k, err := r.dial(ctx, address, func(k *link) error { return converse(k.conn) })
	if err == nil {
		_ = k.socket.Close()
	}
	return err
}

// converse runs a blocking conversation, which ends early with the context or at the time-out.
// If it fails, the link is closed and the error has the likely cause.
func (r *run) converse(ctx context.Context, k *link, conversation func(*link) error) error {
	conn := k.socket.Conn
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_ = conn.SetDeadline(time.Now().Add(r.timeouts.connect))
	err := conversation(k)
	if err == nil {
		return conn.SetDeadline(time.Time{})
	}
	_ = conn.Close()
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("the server accepted the connection but did not answer within %v: it is stuck, or it speaks another protocol (an HTTP server can wait like this)", r.timeouts.connect)
	case untrusted:
		return fmt.Errorf("%w; give the CA's certificate or, with Bolt, use +ssc to skip the check", err)
	case k.encrypted() && (notTLS || errors.Is(err, io.EOF)):
		return fmt.Errorf("%w; the server may not use TLS on this port", err)
	}
	return err
}

// links are a worker's connections for reads and for writes, which are one unless routing parts them.
type links struct {
	read, write *link
	// version is that of the routing table that chose them.
	version int64
}

// all returns each open link once.
func (ls links) all() []*link {
	switch ls.write {
	case nil:
		return nil
	case ls.read:
		return []*link{ls.write}
	}
	return []*link{ls.write, ls.read}
}

// connect opens a worker's links. With stale set, a routing table is read again first.
func (r *run) connect(ctx context.Context, w *worker, stale bool) (ls links, err error) {
	reader, writer := r.target.address, r.target.address
	if w.router != nil {
		// A pool that only reads needs no server for writes, so both of its links go to a reader.
		if writer, ls.version, err = w.router.Choose(ctx, w.seat, r.writes, stale); err == nil {
			reader, _, err = w.router.Choose(ctx, w.seat, false, false)
		}
		if err != nil {
			return links{}, err
		}
	}
	if ls.write, err = r.linkTo(ctx, writer, w.settings); err != nil {
		return links{}, err
	}
	ls.read = ls.write
	if reader != writer {
		if ls.read, err = r.linkTo(ctx, reader, w.settings); err != nil {
			ls.write.hangUp()
			return links{}, err
		}
	}
	return ls, nil
}

// linkTo returns a spare link that still answers, or else a new one.
func (r *run) linkTo(ctx context.Context, address string, settings protocols.Settings) (*link, error) {
	prepare := func(k *link) error { return k.codec.Prepare(k.conn, settings) }
	if k := r.spares.take(address); k != nil && r.converse(ctx, k, prepare) == nil {
		return k, nil
	}
	return r.dial(ctx, address, func(k *link) (err error) {
		if k.codec, err = r.target.protocol.LogIn(k.conn); err != nil {
			return err
		}
		return prepare(k)
	})
}

// reconnect calls open until it works or the time for that is over.
func (r *run) reconnect(open func() error) error {
	began := time.Now()
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		err := open()
		if err == nil {
			return nil
		}
		if time.Since(began) >= r.timeouts.reconnect || r.ctx.Err() != nil {
			return fmt.Errorf("lost the server, and could not reconnect within %v: %w", r.timeouts.reconnect, err)
		}
		sleep(pause, r.ctx.Done())
	}
}
