package main

import (
	"context"
	"math/rand/v2"
	"time"
)

// neighbour works through 64 MiB for half of the time, in bursts of 0.1 to 2 s.
func neighbour(ctx context.Context, seed uint64) {
	const cacheLine = 64
	random, memory := rand.New(rand.NewPCG(seed, 0)), make([]byte, 64<<20)
	spell := func() time.Duration {
		return 100*time.Millisecond + time.Duration(random.Int64N(int64(1900*time.Millisecond)))
	}
	for ctx.Err() == nil {
		for end := time.Now().Add(spell()); time.Now().Before(end); {
			for i := 0; i < len(memory); i += cacheLine {
				memory[i]++
			}
		}
		time.Sleep(spell())
	}
}
