package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/bench"
	"github.com/benchgraph/benchgraph/internal/cliargs"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/plan"
	"github.com/benchgraph/benchgraph/internal/remote"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners/vendors"
)

// settingsOf reads a combination, and completes its benchmark but for the catalog.
func settingsOf(combination plan.Combination) (*settings, error) {
	s := &settings{given: combination.Settings}
	if err := cliargs.Apply(s.schema().All(), combination.Given); err != nil {
		return nil, err
	}
	s.Selectors = combination.Selectors
	for _, complete := range []func() error{s.completeMethod, s.checkScenario, s.completeTarget, s.completeLikeForLike, s.completeLoad, s.checkReplay} {
		if err := complete(); err != nil {
			return nil, err
		}
	}
	s.AlsoAnalytical = s.exports.analytical != ""
	s.Target.Name = cmp.Or(combination.Target, s.Target.Config.Vendor, string(s.Target.Config.Place)) + variation(combination)
	s.Swept = combination.Swept
	// These have places of their own in a measurement's key.
	maps.DeleteFunc(s.Swept, func(name, _ string) bool {
		return strings.HasPrefix(name, "var.") || slices.Contains([]string{"num-workers-for-benchmark", "rate", "speed", "warm-up", "storage-mode"}, name)
	})
	return s, nil
}

// variation tells apart the servers that one target entry gives. The storage mode has a place of its own in results.
func variation(combination plan.Combination) string {
	var items []string
	for _, name := range slices.Sorted(maps.Keys(combination.Variation)) {
		if name != "storage-mode" {
			items = append(items, strings.TrimPrefix(name, "vendor-specific.")+"="+combination.Variation[name])
		}
	}
	if len(items) == 0 {
		return ""
	}
	return "[" + strings.Join(items, " ") + "]"
}

// A rule is a combination of settings that makes no sense, and what to tell the user.
type rule struct {
	broken  bool
	message string
}

func firstBroken(rules []rule) error {
	for _, r := range rules {
		if r.broken {
			return fault.Input("%s", r.message)
		}
	}
	return nil
}

// needs is the rule that a group of settings is given only where a condition holds.
func (s *settings) needs(group []cliargs.Setting, holds bool, condition string) rule {
	for _, setting := range group {
		if !holds && s.given.Given(setting) != nil {
			return rule{true, "--" + setting.Name + " needs " + condition}
		}
	}
	return rule{}
}

func (s *settings) completeMethod() error {
	m := &s.Method
	m.Authorization = !s.noAuthorization
	m.AuthorizationAsked = m.Authorization && s.given["no-authorization"].Texts != nil
	m.CPUsGiven = s.serverCPUs.Given || s.clientCPUs.Given || s.serverCores > 0
	return firstBroken([]rule{
		{m.Count > 0 && len(s.Mixed)+len(s.Realistic) > 0, "--query-count: a mix has its own count, the first of its numbers"},
		{m.Count > 0 && m.Load.Duration > 0, "--query-count: give a count or --duration, not both"},
		{s.searches && len(m.Objective) == 0, "--find-max-rate: it needs an objective, such as --slo 'p99<10ms'"},
		{!s.searches && len(m.Objective) > 0, "--slo: it needs --find-max-rate; to hold a run to a limit, use --require"},
		s.needs(named(s.limits(), true, "step-duration"), s.searches, "--find-max-rate"),
		{s.searches && (m.Load.Duration > 0 || m.Count > 0 || m.Load.Rate.RampTo > 0),
			"--find-max-rate: a search takes no count, duration or ramp; --step-duration sets the length of a step and --rate the first rate"},
	})
}

func (s *settings) checkScenario() error {
	m, scenario := s.Method, len(s.Scenarios) > 0
	return firstBroken([]rule{
		{scenario && (m.Count > 0 || len(s.Mixed)+len(s.Realistic) > 0), "--scenario: a scenario has its own mix and lasts a set time, so it takes no count or other mix"},
		{scenario && (m.Load.Workers > 0 || m.Load.Rate.QPS > 0),
			"--scenario: each stream has its own workers and rate; to set them from outside, write them as variables and use --var"},
		{s.Alone && !scenario, "--streams-alone needs --scenario"},
		{s.Alone && s.searches, "--streams-alone: it cannot go with --find-max-rate, whose runs would be at unlike rates"},
		{m.RaisedStream != "" && (!scenario || !s.searches), "--search-stream needs --scenario and --find-max-rate"},
	})
}

func (s *settings) completeTarget() (err error) {
	c := &s.Target.Config
	var inDocker bool
	if c.Vendor, inDocker = strings.CutSuffix(c.Vendor, "-docker"); inDocker {
		c.Place = cmp.Or(c.Place, results.Docker)
	}
	if c.Host != "" && c.Endpoint.URI != "" {
		return fault.Input("--client-bolt-address: give it or --uri, not both")
	}
	if *c, err = vendors.All().Resolve(*c); err != nil {
		return err
	}
	external := c.Place == results.External
	if err := firstBroken([]rule{
		{!external && !slices.Contains([]string{"", "127.0.0.1", "localhost"}, c.Host), "--client-bolt-address needs --installation-type external"},
		{external && s.serverCores > 0, "--server-cores needs a server that benchgraph starts"},
		s.needs(new(settings).connection(), external, "--installation-type external"),
	}); err != nil {
		return err
	}
	if external {
		err = load.CheckEndpoint(c.Endpoint, s.Method.Load)
		c.CPUs, s.Method.Load.CPUs = s.serverCPUs.CPUs, s.clientCPUs.CPUs
	} else {
		c.Endpoint = database.Endpoint{}
		c.CPUs, s.Method.Load.CPUs = bench.PartCPUs(s.serverCPUs, s.clientCPUs)
	}
	if s.serverCores > 0 {
		c.CPUs, err = bench.FirstCores(s.serverCores, c.CPUs)
	}
	if err == nil {
		*c, err = vendors.All().Resolve(*c)
	}
	return err
}

func (s *settings) completeLoad() error {
	from, options := &s.Method.LoadOn, &s.Method.Load
	if s.clientInDocker {
		from.On = cmp.Or(from.On, remote.Docker)
	}
	from.On = cmp.Or(from.On, remote.Local)
	if err := firstBroken([]rule{
		{s.clientInDocker && from.On != remote.Docker, "--client-in-docker contradicts --load-on " + string(from.On)},
		{from.Image != "" && !from.Remote(), "--load-image needs --load-on kubernetes or --client-in-docker"},
		s.needs(s.kubernetes(), from.On == remote.Kubernetes, "--load-on kubernetes"),
		{from.On == remote.Kubernetes && s.clientCPUs.CPUs != nil, "--client-cpus names processors of this machine: for pods, use --load-requests"},
	}); err != nil {
		return err
	}
	if err := from.Validate(s.Target.Config.Place, s.Target.Config.Endpoint.URI); err != nil {
		return err
	}
	if options.Workers == 0 && (options.Rate.QPS > 0 || s.searches) {
		options.Workers = from.RoundWorkers(bench.ScheduledWorkers)
	}
	options.Workers = cmp.Or(options.Workers, from.RoundWorkers(1))
	return cmp.Or(options.Validate(), from.CheckWorkers(options.Workers))
}
