package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/load/poolfile"
	"github.com/benchgraph/benchgraph/internal/textfile"
	"github.com/benchgraph/benchgraph/latency"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// A batches function returns the next pool, and whether it is the last.
type batches func() (pool load.Pool, last bool, err error)

// A client runs batches and writes their summaries.
type client struct {
	config
	lines  *json.Encoder
	log    *latency.Log
	stderr io.Writer
	// failed is set once a batch has had more failures than are tolerated.
	failed error
}

func (cfg config) run(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) (err error) {
	var files []io.Closer
	defer func() {
		for _, file := range files {
			err = errors.Join(err, file.Close())
		}
	}()
	text, name := io.Reader(transform.NewReader(stdin, unicode.BOMOverride(transform.Nop))), "standard input"
	if cfg.input != "" && cfg.input != "-" {
		file, err := textfile.Open(cfg.input)
		if err != nil {
			return err
		}
		text, name, files = file, cfg.input, append(files, file)
	}
	c := &client{config: cfg, lines: json.NewEncoder(stdout), stderr: stderr}
	if cfg.output != "" && cfg.output != "-" {
		file, err := os.Create(cfg.output)
		if err != nil {
			return fault.Input("--output: %w", err)
		}
		c.lines, files = json.NewEncoder(file), append(files, file)
	}
	if cfg.hdrLog != "" {
		file, err := os.Create(cfg.hdrLog)
		if err != nil {
			return fault.Input("--hdr-log: %w", err)
		}
		c.log, files = latency.NewLog(file), append(files, file)
	}
	return c.runAll(ctx, cfg.batches(text, name))
}

func (cfg config) batches(text io.Reader, name string) batches {
	if cfg.spec == nil {
		reader := poolfile.NewReader(text, name, cfg.json)
		return func() (load.Pool, bool, error) { return reader.Next() }
	}
	return func() (load.Pool, bool, error) {
		pool, err := querygen.New(*cfg.spec)
		if err != nil {
			return nil, true, fault.Input("the job's pool: %w", err)
		}
		return pool, true, nil
	}
}

func (c *client) runAll(ctx context.Context, next batches) error {
	for {
		pool, last, err := next()
		if err == nil {
			err = c.runBatch(ctx, pool, last)
		}
		if err != nil || last {
			return cmp.Or(err, c.failed)
		}
		c.options.StartAt = time.Time{}
	}
}

func (c *client) runBatch(ctx context.Context, pool load.Pool, last bool) error {
	// Signals are caught only here, so that they still end a client that waits for input.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if last && c.validation {
		return c.validate(ctx, pool)
	}
	o := c.options
	if !last {
		o.Duration = 0
	} else if o.Duration > 0 && pool.Len() == 0 {
		c.say("warning: there is nothing to repeat for %v: the last batch is empty. Does the input end in a blank line?", o.Duration)
	}
	s, err := load.Run(ctx, c.endpoint, pool, o, load.Hooks{Interval: c.watch()})
	if s == nil {
		return err
	}
	return errors.Join(err, c.report(summaryLine(s, pool.Len(), o.Duration), s))
}

func (c *client) validate(ctx context.Context, pool load.Pool) error {
	if pool.Len() != 1 {
		return fault.Input("--validation needs exactly one query in the last batch, not %d", pool.Len())
	}
	s, rows, err := load.Inspect(ctx, c.endpoint, pool, c.options)
	if s == nil {
		return err
	}
	line := summaryLine(s, 1, 0)
	line.Results = rowTexts(rows)
	return errors.Join(err, c.report(line, s))
}

func (c *client) report(l line, s *results.Load) error {
	if err := c.lines.Encode(l); err != nil {
		return fmt.Errorf("write the summary: %w", err)
	}
	for _, group := range s.Errors {
		c.say("%d failed with %s: %s", group.Count, group.Code, group.Sample)
	}
	for _, caveat := range s.Caveats {
		if caveat.Code != load.CaveatEndedEarly {
			c.say("warning: %s", caveat.Message)
		}
	}
	if s.ErrorRate() > c.options.MaxErrorRate && c.failed == nil {
		c.failed = fmt.Errorf("%d of %d queries failed", s.Failures, s.Successes+s.Failures)
	}
	for i := 0; c.log != nil && i < len(s.Intervals); i++ {
		interval := s.Intervals[i]
		if err := c.log.Write(s.Started.Add(duration(interval.Offset)), interval.Seconds, interval.Latency); err != nil {
			return fmt.Errorf("write %s: %w", c.hdrLog, err)
		}
	}
	return nil
}

// watch returns a hook that prints progress if asked to, and in any case tells of a long silence.
func (c *client) watch() func(results.Interval) bool {
	const longSilence = 10 // seconds
	var silence float64
	return func(i results.Interval) bool {
		if c.progress {
			c.say("%7.1f s  %9.0f/s  %d failed  mean %v  max %v", i.Offset+i.Seconds, float64(i.Successes)/max(i.Seconds, 1e-9), i.Failures,
				duration(i.Latency.Mean).Round(time.Microsecond), duration(i.Latency.Max).Round(time.Microsecond))
		}
		before := silence
		if silence += i.Seconds; i.Successes+i.Failures > 0 {
			silence = 0
		}
		if before < longSilence && silence >= longSilence {
			c.say("no query has finished for %.0f s (--query-timeout is %v)", silence, c.options.QueryTimeout)
		}
		return true
	}
}

func (c *client) say(format string, args ...any) {
	fmt.Fprintf(c.stderr, "boltclient: "+format+"\n", args...)
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
