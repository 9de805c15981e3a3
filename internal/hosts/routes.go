package hosts

import (
	"encoding/json"
	"strings"
)

// route has the fields of every kind of route that name a host.
type route struct {
	Spec struct {
		Rules []struct {
			Host string `json:"host"`
		} `json:"rules"`
		// TLS is a list in an Ingress, and something else in an OpenShift Route.
		TLS            json.RawMessage `json:"tls"`
		Hostnames      []string        `json:"hostnames"`
		Host           string          `json:"host"`
		WildcardPolicy string          `json:"wildcardPolicy"`
	} `json:"spec"`
}

// NamesIn returns the host names of a route in JSON, as the admission policy reads them. A malformed route has those that decode.
func NamesIn(encoded []byte) (names []string) {
	var decoded route
	var certificates []struct {
		Hosts []string `json:"hosts"`
	}
	_ = json.Unmarshal(encoded, &decoded)
	_ = json.Unmarshal(decoded.Spec.TLS, &certificates)
	add := func(name string) {
		if name = strings.ToLower(strings.TrimSuffix(name, ".")); wellFormed.MatchString(name) {
			names = append(names, name)
		}
	}
	spec := decoded.Spec
	if _, domain, found := strings.Cut(spec.Host, "."); found && spec.WildcardPolicy == "Subdomain" {
		spec.Host = "*." + domain
	}
	for _, name := range append(spec.Hostnames, spec.Host) {
		add(name)
	}
	for _, rule := range spec.Rules {
		add(rule.Host)
	}
	for _, certificate := range certificates {
		for _, name := range certificate.Hosts {
			if !strings.HasPrefix(name, "*") {
				add(name)
			}
		}
	}
	return names
}
