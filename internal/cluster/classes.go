package cluster

import (
	"context"
	"slices"

	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/survey"
)

// +kubebuilder:rbac:groups=storage.k8s.io,resources=storageclasses,verbs=list;watch
// +kubebuilder:rbac:groups=networking.k8s.io,resources=ingressclasses,verbs=list;watch

// defaultClasses returns none where there is no manager.
func (c *Cluster) defaultClasses(ctx context.Context) []admissionpolicy.DefaultClass {
	if c.policies.cache == nil {
		return nil
	}
	found, _ := survey.ReadDefaultClasses(ctx, c.policies.cache) // A cache that has started does not fail.
	return found
}

// classChanged gives each tenant a pass if another class has become a default.
func (c *Cluster) classChanged(string) {
	found := c.defaultClasses(c.objectWatches.ctx)
	if last := c.lastDefaultClasses.Swap(&found); last == nil && found != nil || last != nil && !slices.Equal(*last, found) {
		c.listener.EverythingChanged()
	}
}
