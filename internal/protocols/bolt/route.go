package bolt

import (
	"slices"
	"time"
)

// A RoutingTable says which servers of a cluster take which queries of one database.
type RoutingTable struct {
	TTL time.Duration
	// Each list holds sorted host:port addresses.
	Routers, Readers, Writers []string
}

// AppendRoute appends the request for a database's routing table. An empty name is the default database.
func AppendRoute(dst []byte, v Version, context map[string]string, database string) ([]byte, error) {
	var name any
	if database != "" {
		name = database
	}
	if !v.AtLeast(4, 4) {
		return AppendMessage(dst, Route, context, []any{}, name)
	}
	return AppendMessage(dst, Route, context, []any{}, map[string]any{"db": name})
}

// ParseRoutingTable reads the metadata of ROUTE's reply. What is missing from it stays empty.
func ParseRoutingTable(metadata map[string]any) RoutingTable {
	rt, _ := metadata["rt"].(map[string]any)
	ttl, _ := rt["ttl"].(int64)
	servers, _ := rt["servers"].([]any)
	byRole := map[string][]string{}
	for _, item := range servers {
		server, _ := item.(map[string]any)
		role, _ := server["role"].(string)
		addresses, _ := server["addresses"].([]any)
		for _, address := range addresses {
			if text, ok := address.(string); ok {
				byRole[role] = append(byRole[role], text)
			}
		}
		slices.Sort(byRole[role])
	}
	return RoutingTable{TTL: time.Duration(ttl) * time.Second, Routers: byRole["ROUTE"], Readers: byRole["READ"], Writers: byRole["WRITE"]}
}
