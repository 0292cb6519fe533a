package metrics

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus/push"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

const pushTimeout = 30 * time.Second

// A Pushgateway takes the results of runs that are over before Prometheus would scrape them.
type Pushgateway struct {
	address *url.URL
	user    *url.Userinfo
}

// NewPushgateway checks an address without connecting. A user and password in
// it are sent as basic authentication and appear in no message.
func NewPushgateway(address string) (*Pushgateway, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fault.Input("the Pushgateway's address must look like http://127.0.0.1:19091")
	}
	p := &Pushgateway{address: u, user: u.User}
	u.User = nil
	return p, nil
}

// Push replaces the results of the last run of the same targets and branch on the same machine.
func (p *Pushgateway) Push(ctx context.Context, run *results.Run) error {
	var targets []string
	for _, t := range run.Targets {
		targets = append(targets, t.Name)
	}
	slices.Sort(targets)
	suite := strings.Trim(strings.Join(slices.Compact(targets), ",")+"@"+run.Git.Branch, "@")
	pusher := push.New(p.address.String(), "benchgraph").
		Client(&http.Client{Timeout: pushTimeout}).
		Grouping("instance", phrase.Plain(run.Host.Name)).
		Grouping("suite", phrase.Plain(suite)).
		Gatherer(newGauges().publish(run))
	if p.user != nil {
		password, _ := p.user.Password()
		pusher.BasicAuth(p.user.Username(), password)
	}
	if err := pusher.PushContext(ctx); err != nil {
		return fmt.Errorf("pushing the results to %s: %w", p.address, err)
	}
	return nil
}
