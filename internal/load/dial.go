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

	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// A link is a connection on which a session is logged in.
type link struct {
	session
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

// dial connects to one server and logs in.
func (t *target) dial(ctx context.Context, address string, patience time.Duration) (*link, bolt.Version, error) {
	conn, err := (&net.Dialer{Timeout: patience}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, bolt.Version{}, err
	}
	k := &link{address: address, socket: &socket{Conn: conn}}
	k.conn = k.socket
	if t.tls != nil {
		config := t.tls.Clone()
		config.ServerName, _, _ = net.SplitHostPort(address)
		config.DynamicRecordSizingDisabled = true
		k.conn = tls.Client(k.socket, config)
	}
	var version bolt.Version
	err = k.within(ctx, patience, func() (err error) {
		version, err = t.logIn(k)
		return err
	})
	if err != nil {
		_ = conn.Close()
		if err = t.explain(err); address != t.address {
			err = fmt.Errorf("%s, from the routing table: %w", address, err)
		}
		return nil, version, err
	}
	return k, version, nil
}

// within runs a blocking conversation, which ends early with the context or after patience.
func (k *link) within(ctx context.Context, patience time.Duration, converse func() error) error {
	conn := k.socket.Conn
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_ = conn.SetDeadline(time.Now().Add(patience))
	err := converse()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return fmt.Errorf("the server accepted the connection but did not answer within %v: it is stuck, or it is not a Bolt server (an HTTP server can wait like this)", patience)
	}
	_ = conn.SetDeadline(time.Time{})
	return err
}

func (t *target) logIn(k *link) (bolt.Version, error) {
	var answer [4]byte
	if _, err := io.WriteString(k.conn, bolt.Handshake); err != nil {
		return bolt.Version{}, err
	}
	if _, err := io.ReadFull(k.conn, answer[:]); err != nil {
		return bolt.Version{}, fmt.Errorf("%w: %w", errNoHandshake, err)
	}
	version, err := bolt.AgreedVersion(answer)
	if err != nil {
		return version, err
	}
	messages, err := bolt.Login{Agent: t.agent, User: t.User, Password: t.Password, Routing: t.routing}.Messages(version)
	if err != nil {
		return version, err
	}
	for i, message := range messages {
		metadata, err := k.ask(message)
		if err != nil {
			return version, fmt.Errorf("log in: %w", err)
		}
		if i == 0 {
			k.legacyDateTimes = bolt.NeedsLegacyDateTimes(version, metadata)
		}
	}
	return version, nil
}

var errNoHandshake = errors.New("no Bolt handshake")

// explain adds the likely cause to an error in opening a connection.
func (t *target) explain(err error) error {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case untrusted:
		return fmt.Errorf("%w; give the CA's certificate, or use +ssc to skip the check", err)
	case t.tls != nil && (notTLS || errors.Is(err, io.EOF)):
		return fmt.Errorf("%w; the server may not use TLS on this port", err)
	case errors.Is(err, errNoHandshake):
		return fmt.Errorf("%w; the server may be starting, or want TLS (bolt+s), or not speak Bolt", err)
	}
	return err
}

// ask sends one request outside the timed path, and returns the metadata of its SUCCESS.
func (k *link) ask(message []byte) (map[string]any, error) {
	if _, err := k.conn.Write(message); err != nil {
		return nil, err
	}
	buffer := make([]byte, 512)
	for {
		n, err := k.conn.Read(buffer)
		if n == 0 && errors.Is(err, io.EOF) {
			return nil, errClosed
		} else if n == 0 {
			return nil, err
		}
		m, _, err := k.reader.Next(buffer[:n])
		switch {
		case err != nil:
			return nil, err
		case m.Tag == bolt.Success:
			return m.Metadata()
		case m.Tag == bolt.Failure:
			refusal, err := m.Failure()
			if err != nil {
				return nil, err
			}
			return nil, refusal
		case m.Tag != 0:
			return nil, fmt.Errorf("a reply of the unexpected type %#02x", byte(m.Tag))
		}
	}
}

// hangUp closes a link that no loop has taken.
func (k *link) hangUp() {
	_, _ = k.conn.Write(bolt.AppendSignal(nil, bolt.Goodbye))
	_ = k.socket.Close()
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
		if reader, writer, ls.version, err = w.router.choose(ctx, w.seat, stale); err != nil {
			return links{}, err
		}
	}
	if ls.write, err = r.linkTo(ctx, writer); err != nil {
		return links{}, err
	}
	if ls.read = ls.write; reader != writer {
		if ls.read, err = r.linkTo(ctx, reader); err != nil {
			ls.write.hangUp()
			return links{}, err
		}
	}
	return ls, nil
}

func (r *run) linkTo(ctx context.Context, address string) (*link, error) {
	if k := r.spares.take(ctx, address, r.patience.connect); k != nil {
		return k, nil
	}
	k, _, err := r.target.dial(ctx, address, r.patience.connect)
	return k, err
}

// persist calls reopen until it works or the run's patience is spent.
func (r *run) persist(reopen func() error) error {
	limit := r.patience.reconnect
	if r.target.routing != nil {
		limit = r.patience.reroute
	}
	began := time.Now()
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		err := reopen()
		if err == nil {
			return nil
		}
		if time.Since(began) >= limit || r.ctx.Err() != nil {
			return fmt.Errorf("lost the server, and could not reconnect within %v: %w", limit, err)
		}
		sleep(pause, r.ctx.Done())
	}
}
