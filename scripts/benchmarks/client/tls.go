//go:build linux

package main

import (
	"crypto/tls"
	"errors"
	"net"

	"golang.org/x/sys/unix"
)

// A wire is a socket of the event server as TLS sees it. Only a handshake waits to read.
type wire struct {
	net.Conn
	fd          int32
	handshaking bool
}

func (w *wire) await(event int16) {
	_, _ = unix.Poll([]unix.PollFd{{Fd: w.fd, Events: event}}, -1)
}

func (w *wire) Read(p []byte) (int, error) {
	for {
		if n, err := transfer(unix.SYS_RECVFROM, w.fd, p); n > 0 || err != nil {
			return n, err
		} else if !w.handshaking {
			return 0, unix.EAGAIN
		}
		w.await(unix.POLLIN)
	}
}

func (w *wire) Write(p []byte) (sent int, err error) {
	for sent < len(p) && err == nil {
		var n int
		if n, err = transfer(unix.SYS_SENDTO, w.fd, p[sent:]); n == 0 && err == nil {
			w.await(unix.POLLOUT)
		}
		sent += n
	}
	return sent, err
}

// encrypt shakes hands with a new peer. Its first request may have come with the handshake, and then causes no event.
func (s *eventServer) encrypt(fd int32) {
	w := &wire{fd: fd, handshaking: true}
	s.peers[fd].encrypted = tls.Server(w, s.tls)
	_ = s.peers[fd].encrypted.Handshake() // a failure shows in the read
	w.handshaking = false
	s.handle(fd)
}

// answerEncrypted takes a request that fits one record.
func (s *eventServer) answerEncrypted(p *peer) error {
	n, err := p.encrypted.Read(s.buffer)
	if errors.Is(err, unix.EAGAIN) {
		return nil
	} else if err != nil {
		return err
	}
	reply, err := p.answer(s.buffer[:n])
	if err == nil {
		_, err = p.encrypted.Write(reply)
	}
	return err
}
