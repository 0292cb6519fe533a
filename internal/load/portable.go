package load

import (
	"context"
	"errors"
	"os"
	"time"
)

// portable is the transport of a loop with one worker. It blocks in net.Conn, on any system.
type portable struct {
	loop   *loop
	buffer []byte
	woken  chan struct{}
	timer  *time.Timer
	// unwatch stops the end of the run's context from closing a link.
	unwatch map[*link]func() bool
}

func newPortable(l *loop) *portable {
	return &portable{loop: l, buffer: make([]byte, 32<<10), woken: make(chan struct{}, 1), timer: time.NewTimer(never), unwatch: map[*link]func() bool{}}
}

func (p *portable) attach(k *link) error {
	run := p.loop.run
	p.unwatch[k] = context.AfterFunc(run.ctx, func() {
		if run.aborted() {
			_ = k.socket.Close()
		}
	})
	return nil
}

func (p *portable) detach(k *link) {
	_ = p.release(k)
	_ = k.socket.Close()
}

func (p *portable) release(k *link) error {
	p.unwatch[k]()
	delete(p.unwatch, k)
	return k.conn.SetDeadline(time.Time{})
}

func (p *portable) send(k *link, data []byte, deadline instant) error {
	_ = k.conn.SetWriteDeadline(p.wallTime(deadline))
	_, err := k.conn.Write(data)
	return err
}

func (p *portable) wait(until instant) {
	k := p.loop.workers[0].active
	if k == nil {
		p.timer.Reset(until - p.loop.run.now())
		select {
		case <-p.timer.C:
		case <-p.woken:
		}
		return
	}
	_ = k.conn.SetReadDeadline(p.wallTime(until))
	switch n, err := k.conn.Read(p.buffer); {
	case n > 0:
		p.loop.received(k, p.buffer[:n])
	case err != nil && !errors.Is(err, os.ErrDeadlineExceeded):
		p.loop.lost(k, err)
	}
}

func (p *portable) wallTime(t instant) time.Time {
	if t == never {
		return time.Time{}
	}
	return p.loop.run.started.Add(t)
}

func (p *portable) wake() {
	select {
	case p.woken <- struct{}{}:
	default:
	}
}

func (p *portable) close() { p.timer.Stop() }
