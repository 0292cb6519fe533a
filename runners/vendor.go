package runners

import (
	"context"
	"errors"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
)

// A Vendor is one database product. All that is particular to it lies in its folder under runners.
type Vendor interface {
	database.Dialect
	// Schemes begin its addresses. The first is that of a server without TLS.
	Schemes() []string
	// Port is where it listens by default.
	Port() int
	Connect(context.Context, database.Endpoint) (database.Conn, error)
	// Describe asks a server what it is, and returns ErrOtherProduct if it is not this vendor's.
	Describe(context.Context, database.Conn) (Facts, error)
}

// ErrOtherProduct says that a server does not answer as the vendor's do.
var ErrOtherProduct = errors.New("another product")

// Facts are what only a running server tells. A snapshot keeps them, so that a cached run knows them too.
type Facts struct {
	Version   string `json:"version"`
	Edition   string `json:"edition,omitempty"`
	BuildType string `json:"build_type,omitempty"`
	Runtime   string `json:"runtime,omitempty"`
}

// The editions.
const (
	Community  = "community"
	Enterprise = "enterprise"
)

// An Installer is a Vendor whose servers benchgraph can start.
type Installer interface {
	Vendor
	// Suggested says how well a config's binary, version or settings fit this vendor.
	Suggested(Config) Fit
	// Resolve completes a config, and finds the mistakes that show without starting anything.
	Resolve(Config) (Config, error)
	// Image is the official image of a release, or of the default one.
	Image(version string) string
	// Install finds or installs the server at a site.
	Install(context.Context, *Site) (Installation, error)
}

// A Loader is a Vendor that imports into tables of its own making, and not by Cypher.
// They are items of its schema, so dropping what an import added deletes that graph and nothing else.
type Loader interface {
	Load(context.Context, *Importer) error
	// TidyTables does what a Tidier does, to those tables alone.
	TidyTables(context.Context, database.Conn, database.Schema) error
}

// A Numbered vendor's releases do not have three numbers.
type Numbered interface {
	IsRelease(version string) bool
}

// A Licensed vendor can tell, before any server starts, that a config has the licence that the authorization pass needs.
type Licensed interface {
	HasLicence(Config) bool
}

// A Fit ranks vendors for a config that names none.
type Fit int

// The fits, from the worst to the best.
const (
	Unfit Fit = iota
	FallBack
	Likely
	Sure
)

// An Installation is one build of a server at one site.
type Installation interface {
	// Info is what is known before any server has started.
	Info() results.Info
	// Command lays out a server's home and says how to run it.
	Command(Launch) (Command, error)
	// Probe is a query that only a ready server answers.
	Probe() string
	// Blame marks a failed start as the user's mistake when the log in it says so.
	Blame(failure error) error
	// Import gets the graph into the empty server by the fastest route that suits it.
	Import(context.Context, *Importer) error
	// Seal stops a server so that its data folder holds the graph and nothing needless.
	Seal(context.Context, *Server) error
	// Unchanging says that a server only reads this file of a snapshot, so that a link can stand for a copy.
	Unchanging(file string) bool
}

// An Installation may have any of these further abilities.
type (
	// An Initializer fills the data folder of a home, without which an empty server does not start.
	Initializer interface {
		Initialize(ctx context.Context, home string) error
	}
	// A Sweeper frees what a native server leaves outside its home when something else kills it.
	Sweeper interface {
		Sweep(ctx context.Context, home string)
	}
	// A Checker refuses a ready server that is not as it was asked to be.
	Checker interface {
		Check(context.Context, database.Conn, Launch) error
	}
	// An Advisor knows what makes the figures of a stored graph less than they seem.
	Advisor interface {
		Caveats(Stored) []results.Caveat
	}
	// A Tidier frees the garbage of rolled-back transactions, which would count as peak RAM.
	Tidier interface {
		Tidy(context.Context, database.Conn) error
	}
	// An Authorizer has fine-grained privileges.
	Authorizer interface {
		// WhyNoAuthorization says why a server cannot use them, or nothing.
		WhyNoAuthorization(Facts) string
		// Authorization returns the statements that create a user, have its every access checked and allowed, and drop it.
		Authorization(user, password string) (create string, grants []string, drop string)
	}
)

// A Launch is one start of a server.
type Launch struct {
	// Home is a new directory with the folders below.
	Home string
	// Port is where a native server is to listen.
	Port int
	// Importing says that the server builds a snapshot, and is not measured.
	Importing bool
	// Restored is the graph in the data folder, if there is one.
	Restored Stored
}

// Stored describes the graph in a snapshot.
type Stored struct {
	Dataset string          `json:"dataset"`
	Import  results.Import  `json:"import"`
	Schema  database.Schema `json:"schema"`
}

// The folders of a server's home.
const (
	DataFolder   = "data"
	LogsFolder   = "logs"
	ImportFolder = "import"
	TempFolder   = "tmp"
)
