//go:build !linux

package load

import (
	"errors"
	"time"
)

const hasEventLoop = false

func newEventLoop(*loop) (transport, error) { return nil, errors.ErrUnsupported }

func shareThreads([]*run, []int) (release func(), err error) { return func() {}, errors.ErrUnsupported }

// holdThread and Pin do nothing, because only Linux lets a thread be pinned.
func holdThread([]int) (release func(), err error) { return func() {}, nil }
func Pin([]int) (release func(), err error)        { return func() {}, nil }

// threadCPU is asked for only of event loops.
func threadCPU() time.Duration { return 0 }
