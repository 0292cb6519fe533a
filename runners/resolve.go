package runners

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/release"
	"github.com/benchgraph/benchgraph/results"
)

// Vendors are the products to choose from. Where several fit, the first is taken.
type Vendors []Vendor

// Named returns the vendor of a name, or nil.
func (v Vendors) Named(name string) Vendor {
	if i := slices.IndexFunc(v, func(vendor Vendor) bool { return vendor.Name() == name }); i >= 0 {
		return v[i]
	}
	return nil
}

// Names returns the vendors as --vendor-name takes them.
func (v Vendors) Names() (names []string) {
	for _, vendor := range v {
		names = append(names, vendor.Name())
	}
	return names
}

// Installers returns the vendors that benchgraph can start.
func (v Vendors) Installers() (dialects []database.Dialect) {
	for _, vendor := range v {
		if _, ok := vendor.(Installer); ok {
			dialects = append(dialects, vendor)
		}
	}
	return dialects
}

// Resolve fills in the place, the vendor and the address, and finds the mistakes that show without starting anything.
// The vendor of an external server stays empty unless it was given, or only one speaks the protocol.
func (v Vendors) Resolve(c Config) (Config, error) {
	c.Place = c.impliedPlace()
	c.Settings = maps.Clone(c.Settings)
	if c.Progress == nil {
		c.Progress = progress.Discard{}
	}
	if err := oneOf("vendor", c.Vendor, v.Names()...); err != nil {
		return c, fault.Input("%w\nAny other server that speaks Bolt runs with --installation-type external --uri URI", err)
	}
	if err := cmp.Or(c.checkNames(), c.checkNumbers(), c.checkPlace()); err != nil {
		return c, err
	}
	if c.Place == results.External {
		return v.resolveExternal(c)
	}
	if c.Vendor = cmp.Or(c.Vendor, v.suggested(c)); c.Vendor == "" {
		return c, fault.Input("cannot tell which vendor the image %s holds: add --vendor-name", c.Image)
	}
	installer, ok := v.Named(c.Vendor).(Installer)
	if !ok {
		return c, fault.Input("benchgraph cannot start a server of the vendor %s: start it yourself, and give its address with --uri", c.Vendor)
	}
	if !installer.Traits(c.StorageMode).StorageModes && c.StorageMode != "" && c.StorageMode != results.Transactional {
		return c, fault.Input("%s has no storage mode %s", installer.Title(), c.StorageMode)
	}
	isRelease := release.IsFull
	if numbered, ok := installer.(Numbered); ok {
		isRelease = numbered.IsRelease
	}
	if c.Version != "" && !isRelease(c.Version) {
		_, example, _ := strings.Cut(installer.Image(""), ":")
		return c, fault.Input("--vendor-version %q: want a full release number, such as %s", c.Version, strings.TrimPrefix(example, "v"))
	}
	return installer.Resolve(c)
}

// suggested returns the vendor that fits best. For an image that is the one that it names last, as in neo4j-mirror/memgraph.
func (v Vendors) suggested(c Config) (name string) {
	best := Unfit
	for _, vendor := range v {
		installer, ok := vendor.(Installer)
		if !ok {
			continue
		}
		official, _, _ := strings.Cut(path.Base(installer.Image("")), ":")
		fit := Fit(1 + strings.LastIndex(strings.ToLower(c.Image), official))
		if c.Image == "" {
			fit = installer.Suggested(c)
		}
		if fit > best {
			name, best = vendor.Name(), fit
		}
	}
	return name
}

func (v Vendors) resolveExternal(c Config) (Config, error) {
	if c.Endpoint.URI == "" {
		vendor := v[len(v)-1]
		if c.Vendor != "" {
			vendor = v.Named(c.Vendor)
		}
		port, _ := c.FixedPort()
		c.Endpoint.URI = vendor.Schemes()[0] + "://" + net.JoinHostPort(cmp.Or(c.Host, Loopback), strconv.Itoa(cmp.Or(port, vendor.Port())))
	}
	if address, err := url.Parse(c.Endpoint.URI); err == nil && address.User != nil {
		return c, fault.Input("the server's address holds a user or password, which would be stored in results: give them separately")
	}
	switch speakers := v.speaking(c.Endpoint.URI); {
	case len(speakers) == 0:
		return c, fault.Input("--uri %s: want an address such as bolt://localhost:7687, redis://localhost:6379 or postgres://localhost:5432", c.Endpoint.URI)
	case c.Vendor != "" && speakers.Named(c.Vendor) == nil:
		return c, fault.Input("--uri %s: the address of a %s server begins with %s://", c.Endpoint.URI, c.Vendor, v.Named(c.Vendor).Schemes()[0])
	case len(speakers) == 1:
		c.Vendor = speakers[0].Name()
	}
	return c, nil
}

// speaking returns the vendors whose protocol an address names.
func (v Vendors) speaking(uri string) Vendors {
	scheme, _, _ := strings.Cut(strings.ToLower(uri), "://")
	return slices.DeleteFunc(slices.Clone(v), func(vendor Vendor) bool { return !slices.Contains(vendor.Schemes(), scheme) })
}
