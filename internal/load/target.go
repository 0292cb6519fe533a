package load

import (
	"cmp"
	"crypto/tls"
	"maps"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/protocols"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt/driver"
	"github.com/benchgraph/benchgraph/internal/protocols/pgwire"
	"github.com/benchgraph/benchgraph/internal/protocols/resp"
)

// A scheme is what the start of a URI stands for.
type scheme struct {
	protocol    func(protocols.Server) protocols.Protocol
	defaultPort string
	security    security
	// driver is nil where there is none.
	driver func(database.Endpoint, protocols.Settings) protocols.Driver
}

type security uint8

const (
	noTLS security = iota
	verifiedTLS
	unverifiedTLS
)

// schemes is the only place in this package that names a protocol.
var schemes = map[string]scheme{
	"bolt":      {bolt.Direct, "7687", noTLS, driver.New},
	"bolt+s":    {bolt.Direct, "7687", verifiedTLS, driver.New},
	"bolt+ssc":  {bolt.Direct, "7687", unverifiedTLS, driver.New},
	"neo4j":     {bolt.Routed, "7687", noTLS, driver.New},
	"neo4j+s":   {bolt.Routed, "7687", verifiedTLS, driver.New},
	"neo4j+ssc": {bolt.Routed, "7687", unverifiedTLS, driver.New},
	"redis":     {resp.New, "6379", noTLS, nil},
	"rediss":    {resp.New, "6379", verifiedTLS, nil},

	"postgres":     {pgwire.New, "5432", noTLS, nil},
	"postgresql":   {pgwire.New, "5432", noTLS, nil},
	"postgres+s":   {pgwire.New, "5432", verifiedTLS, nil},
	"postgres+ssc": {pgwire.New, "5432", unverifiedTLS, nil},
}

// A target is an endpoint with its URI taken apart.
type target struct {
	database.Endpoint
	scheme   scheme
	address  string
	protocol protocols.Protocol
	// tls is nil for a plain connection.
	tls *tls.Config
}

// CheckEndpoint says what is wrong with an address, or with the client that is to use it.
func CheckEndpoint(e database.Endpoint, o Options) error {
	t, err := parseTarget(e)
	if err != nil {
		return err
	}
	return t.checkClient(o)
}

func (t *target) checkClient(o Options) error {
	if o.Driver && t.scheme.driver == nil {
		return fault.Input("%s: --client driver is only for Bolt", t.URI)
	}
	return nil
}

func parseTarget(e database.Endpoint) (*target, error) {
	// No message may quote a URI that holds a password.
	if strings.Contains(e.URI, "@") {
		return nil, fault.Input("the server's URI cannot hold a user or a password: give them separately")
	}
	uri, err := url.Parse(e.URI)
	notURI := fault.Input("%q is not a server's URI, such as bolt://localhost:7687", e.URI)
	if err != nil || uri.Hostname() == "" {
		return nil, notURI
	}
	s, known := schemes[uri.Scheme]
	if !known {
		return nil, fault.Input("%s: the scheme must be one of %s", e.URI, strings.Join(slices.Sorted(maps.Keys(schemes)), ", "))
	}
	port := cmp.Or(uri.Port(), s.defaultPort)
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return nil, fault.Input("%s: the port must be from 1 to 65535", e.URI)
	}
	if e.CA != "" && s.security != verifiedTLS {
		return nil, fault.Input("%s: a CA file needs a scheme that verifies TLS, such as bolt+s or rediss", e.URI)
	}
	t := &target{Endpoint: e, scheme: s, address: net.JoinHostPort(uri.Hostname(), port)}
	t.protocol = s.protocol(protocols.Server{Address: t.address, User: e.User, Password: e.Password, Query: uri.Query()})
	if namer, ok := t.protocol.(protocols.DatabaseNamer); ok {
		if t.Database, err = namer.Database(uri, e.Database); err != nil {
			return nil, err
		}
	} else if strings.Trim(uri.Path, "/") != "" {
		return nil, notURI
	}
	if s.security != noTLS {
		if t.tls, err = e.TLS(); err != nil {
			return nil, err
		}
		t.tls.InsecureSkipVerify = s.security == unverifiedTLS
		t.tls.DynamicRecordSizingDisabled = true
	}
	return t, nil
}
