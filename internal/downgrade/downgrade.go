// Package downgrade finds what the previous release would refuse, misread or stop enforcing in a cluster.
package downgrade

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/client-go/rest"

	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/fleet"
)

// release is the one before this.
const release = "0.2.0"

// Report is the result of a check. Its JSON form is public.
type Report struct {
	Release  string    `json:"release"`
	Safe     bool      `json:"safe"`
	Blockers []Blocker `json:"blockers"`
	// NoGracePeriod names the namespaces that only the default grace period protects, which that release lacks.
	NoGracePeriod []string `json:"noGracePeriod,omitempty"`
}

// Blocker is one thing that must go first.
type Blocker struct {
	// Object is Kind/name or Kind/namespace/name.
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
	specs, err := inSpecs(ctx, api)
	if err != nil {
		return Report{}, err
	}
	namespaces, noGracePeriod, err := inNamespaces(ctx, api, tenants)
	if err != nil {
		return Report{}, err
	}
	blockers := append([]Blocker{}, slices.Concat(specs, namespaces)...)
	for _, tenant := range tenants {
		blockers = append(blockers, inStatus(tenant)...)
	}
	slices.SortFunc(blockers, func(a, b Blocker) int {
		return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Problem, b.Problem))
	})
	return Report{Release: release, Safe: len(blockers) == 0, Blockers: slices.Compact(blockers), NoGracePeriod: noGracePeriod}, nil
}
