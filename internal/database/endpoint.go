package database

import (
	"crypto/tls"
	"crypto/x509"
	"errors"

	"github.com/benchgraph/benchgraph/internal/fault"
)

// An Endpoint says where a server is and how to log in.
type Endpoint struct {
	// URI has a scheme that names the protocol, such as bolt, neo4j+s or redis.
	URI string `json:"uri"`
	// Database is empty for the server's default.
	Database string `json:"database,omitempty"`
	User     string `json:"user,omitempty"`
	// Password is never serialised.
	Password string `json:"-"`
	// CA holds PEM certificates to trust in place of the system's.
	CA string `json:"ca,omitempty"`
}

// ErrNoCertificate says that a CA file holds no PEM certificate.
var ErrNoCertificate = errors.New("the CA file holds no PEM certificate")

// TLS returns the trust settings for the +s schemes.
func (e Endpoint) TLS() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if e.CA != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(e.CA)) {
			return nil, fault.Input("%w", ErrNoCertificate)
		}
	}
	return config, nil
}
