package load

import "sync"

// Spares keeps the connections of one run for the next with the same endpoint, where logging in costs
// the server much. The official driver's are not kept. The zero value is empty, and nil keeps nothing.
type Spares struct {
	mu    sync.Mutex
	links map[string][]*link
}

func (s *Spares) put(k *link) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.links == nil {
		s.links = map[string][]*link{}
	}
	s.links[k.address] = append(s.links[k.address], &link{codec: k.codec, address: k.address, conn: k.conn, socket: k.socket})
}

func (s *Spares) take(address string) *link {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	idle := s.links[address]
	if len(idle) == 0 {
		return nil
	}
	s.links[address] = idle[:len(idle)-1]
	return idle[len(idle)-1]
}

// Close hangs up. The Spares are empty afterwards, and can be used again.
func (s *Spares) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, idle := range s.links {
		for _, k := range idle {
			k.hangUp()
		}
	}
	s.links = nil
}

// leaveSpares hands over a worker's links, on which nothing is under way unless the run was aborted.
func (l *loop) leaveSpares(w *worker) {
	if l.run.spares == nil || l.run.aborted() {
		return
	}
	for _, k := range w.links.all() {
		if !k.closed && l.transport.release(k) == nil {
			l.run.spares.put(k)
		}
		k.closed = true
	}
}
