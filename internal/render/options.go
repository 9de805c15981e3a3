package render

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// Options are the manager's settings that bear on rendering.
type Options struct {
	OwnerReferences     bool
	UsernamePrefix      string
	ExternalSecretHosts []string
}

// SplitHosts reads the value of --external-secret-hosts.
func SplitHosts(list string) []string {
	return strings.Fields(strings.ReplaceAll(list, ",", " "))
}

// Validate names the flag at fault.
func (o Options) Validate() error {
	if strings.HasPrefix(o.UsernamePrefix, "system:") {
		return errors.New("--username-prefix must not start with system:, which is Kubernetes' own")
	}
	for _, host := range o.ExternalSecretHosts {
		if parsed, err := url.Parse("//" + host); err != nil || parsed.Host != host || strings.Contains(host, "*") {
			return fmt.Errorf("--external-secret-hosts: %q is not a host or host:port; leave out schemes, paths and wildcards", host)
		}
	}
	return nil
}
