// Package downgrade finds what release 0.1.0 would refuse, misread or stop enforcing in a cluster.
package downgrade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/fleet"
)

const release = "0.1.0"

// oldestServer is the first Kubernetes that accepts the CRDs of that release.
var oldestServer = version.MajorMinor(1, 34)

// Report is the result of a check. Its JSON form is public.
type Report struct {
	Release  string    `json:"release"`
	Safe     bool      `json:"safe"`
	Blockers []Blocker `json:"blockers"`
	// DroppedNamespaces keep their data, but no member has access to them, and 0.1.0 cannot give it back.
	DroppedNamespaces []string `json:"droppedNamespaces,omitempty"`
}

// Blocker is one thing that must go first.
type Blocker struct {
	// Object is Kind/name, Kind/namespace/name, or Kubernetes for the cluster itself.
	Object  string `json:"object"`
	Field   string `json:"field,omitempty"`
	Problem string `json:"problem"`
}

// Check only reads. It looks both at what is declared and at what is in force, since a pause or a failure can keep those apart.
func Check(ctx context.Context, config *rest.Config) (Report, error) {
	api, err := cluster.NewClient(config)
	if err != nil {
		return Report{}, err
	}
	tenants, err := fleet.Tenants(ctx, api, fleet.Selection{})
	if err != nil {
		return Report{}, err
	}
	server, serverErr := ofServer(config)
	specs, specsErr := inSpecs(ctx, api)
	statuses, statusesErr := inStatuses(ctx, api, tenants)
	namespaces, dropped, namespacesErr := inNamespaces(ctx, api, tenants)
	if err := errors.Join(serverErr, specsErr, statusesErr, namespacesErr); err != nil {
		return Report{}, err
	}
	blockers := append([]Blocker{}, slices.Concat(server, specs, statuses, namespaces)...)
	slices.SortFunc(blockers, func(a, b Blocker) int {
		return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Problem, b.Problem))
	})
	return Report{Release: release, Safe: len(blockers) == 0, Blockers: slices.Compact(blockers), DroppedNamespaces: dropped}, nil
}

func ofServer(config *rest.Config) ([]Blocker, error) {
	server, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	info, err := server.ServerVersion()
	if err != nil {
		return nil, err
	}
	running, err := version.ParseGeneric(info.GitVersion)
	if err != nil || running.AtLeast(oldestServer) {
		return nil, err
	}
	return []Blocker{{Object: "Kubernetes", Problem: fmt.Sprintf("0.1.0 needs %s, and this cluster runs %s", oldestServer, running)}}, nil
}
