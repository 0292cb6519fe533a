package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/workloads/dataset"
)

const memoryLimitMiB = 256

// memory imports into a stand-in that only counts rows, from a process that does nothing else.
func (b *bench) memory(ctx context.Context) error {
	server, err := standin.Listen(standin.Config{Answer: func(q standin.Query) standin.Reply {
		rows, _ := q.Params["rows"].([]any)
		return standin.Reply{Rows: [][]any{{int64(len(rows)), int64(len(rows))}}}
	}})
	if err != nil {
		return err
	}
	defer server.Close()
	fileMiB, variants := int64(2048), [2]string{"medium", "large"}
	if b.quick {
		fileMiB, variants = 200, [2]string{"small", "medium"}
	}
	file, merges := filepath.Join(b.dir, "large.cypherl"), filepath.Join(b.dir, "merges.cypher")
	if err := errors.Join(writeScript(file, fileMiB<<20), writeMerges(merges, fileMiB<<20)); err != nil {
		return err
	}
	for _, source := range [][2]string{
		{"social/" + variants[0], variants[0]}, {"social/" + variants[1], variants[1]}, {fmt.Sprintf("a Cypher file of %d MiB", fileMiB), file},
		{fmt.Sprintf("%d MiB that run as written", fileMiB), merges},
	} {
		peak, seconds, err := b.measureChild(ctx, server.Endpoint.URI, source[1])
		if err != nil {
			return err
		}
		b.card.Target("peak memory, "+source[0], fmt.Sprintf("%d MiB (%.0f s of CPU)", peak, seconds), fmt.Sprint(memoryLimitMiB, " MiB"), peak < memoryLimitMiB)
	}
	return nil
}

func (b *bench) measureChild(ctx context.Context, uri, source string) (peakMiB int64, cpuSeconds float64, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, 0, err
	}
	child := exec.CommandContext(ctx, self, "-import-into", uri, source, b.dir)
	child.Stderr = os.Stderr
	if err := child.Run(); err != nil {
		return 0, 0, err
	}
	state := child.ProcessState
	peak := state.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if runtime.GOOS == "darwin" {
		peak >>= 10 // it counts bytes, not KiB
	}
	return peak, (state.UserTime() + state.SystemTime()).Seconds(), nil
}

// importInto imports a Cypher file, or a variant of social.
func importInto(ctx context.Context, uri, source, cache string) (err error) {
	spec := dataset.Spec{Data: dataset.Data{Cypher: []dataset.File{{Path: source}}}}
	if !filepath.IsAbs(source) {
		if spec, err = socialSpec(source); err != nil {
			return err
		}
	}
	data, err := dataset.Open(ctx, spec, dataset.Options{CacheDir: cache})
	if err != nil {
		return err
	}
	client, err := testbed.Dial(ctx, database.Endpoint{URI: uri})
	if err != nil {
		return err
	}
	defer client.Close()
	return data.Import(ctx, client)
}

// writeMerges makes its statements long, because each takes a round trip.
func writeMerges(path string, size int64) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	text := strings.Repeat("some words; ", 1000)
	for id := int64(0); id*int64(len(text)) < size && err == nil; id++ {
		_, err = fmt.Fprintf(file, "MERGE (u:User {id: %d}) SET u.about = '%s';\n", id, text)
	}
	return errors.Join(err, file.Close())
}

// writeScript gives three quarters of the bytes to nodes with a text, and the rest to edges.
func writeScript(path string, size int64) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w, text := bufio.NewWriter(file), strings.Repeat("some words; ", 40)
	var written, users int64
	for ; written < size/4*3; users++ {
		n, _ := fmt.Fprintf(w, "CREATE (:User {id: %d, age: %d, about: %q});\n", users, users%80, text)
		if written += int64(n); n == 0 {
			break
		}
	}
	for i := int64(0); written < size; i++ {
		n, _ := fmt.Fprintln(w, edgeStatement(i%users, i*7919%users))
		if written += int64(n); n == 0 {
			break
		}
	}
	return errors.Join(w.Flush(), file.Close())
}
