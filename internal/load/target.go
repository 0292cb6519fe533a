package load

import (
	"cmp"
	"crypto/tls"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/version"
)

const defaultPort = "7687"

// A target is an endpoint with its URI taken apart.
type target struct {
	database.Endpoint
	address string
	// agent is what the client calls itself.
	agent string
	// tls is nil for a plain connection.
	tls *tls.Config
	// routing is the routing context, and nil for a direct connection.
	routing map[string]string
}

// CheckEndpoint says what is wrong with e, without connecting.
func CheckEndpoint(e database.Endpoint) error {
	_, err := parseTarget(e)
	return err
}

func parseTarget(e database.Endpoint) (*target, error) {
	// No message may quote a URI that holds a password.
	if strings.Contains(e.URI, "@") {
		return nil, fault.Input("the server's URI cannot hold a user or a password: give them separately")
	}
	uri, err := url.Parse(e.URI)
	if err != nil || uri.Hostname() == "" || strings.Trim(uri.Path, "/") != "" {
		return nil, fault.Input("%q is not a server's URI, such as bolt://localhost:7687", e.URI)
	}
	port := cmp.Or(uri.Port(), defaultPort)
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return nil, fault.Input("%s: the port must be from 1 to 65535", e.URI)
	}
	t := &target{Endpoint: e, agent: "benchgraph/" + version.String(), address: net.JoinHostPort(uri.Hostname(), port)}
	switch uri.Scheme {
	case "bolt", "bolt+s", "bolt+ssc":
	case "neo4j", "neo4j+s", "neo4j+ssc":
		t.routing = map[string]string{"address": t.address}
		for key, values := range uri.Query() {
			t.routing[key] = values[0]
		}
	default:
		return nil, fault.Input("%s: the scheme must be bolt or neo4j, plain or with +s or +ssc", e.URI)
	}
	_, security, _ := strings.Cut(uri.Scheme, "+")
	if e.CA != "" && security != "s" {
		return nil, fault.Input("%s: a CA file needs the scheme bolt+s or neo4j+s", e.URI)
	}
	if security != "" {
		if t.tls, err = e.TLS(); err != nil {
			return nil, err
		}
		t.tls.InsecureSkipVerify = security == "ssc"
	}
	return t, nil
}
