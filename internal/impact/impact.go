// Package impact finds what is running in a namespace, and would be hit by stricter guardrails. It only reads.
package impact

import (
	"context"
	"fmt"
	"slices"
	"strings"

	quotamath "k8s.io/apiserver/pkg/quota/v1"

	"github.com/zoperator/zoperator/internal/amounts"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/parallel"
)

// The codes of hits.
const (
	QuotaBelowUse    = "QuotaBelowUse"
	WorkloadsRefused = "WorkloadsRefused"
)

// mostNamed bounds the workloads that one hit names.
const mostNamed = 20

const stillWorks = ". It goes on working, but cannot be made again, and a workload gets no new pod"

// Change is a Namespace before and after, with the quota and the limits that it will have.
type Change struct {
	Before, After *corev1.Namespace
	Hard          corev1.ResourceList
	Limits        []corev1.LimitRangeItem
	// Shares are the part of Hard that a budget decides. Those have a warning of their own.
	Shares corev1.ResourceList
	// Pool is set if the namespace begins to share a pooled budget, whose limits then follow its use.
	Pool *Pool
}

// Pool is a tenant's pooled budget, with the most that one namespace can have of it.
type Pool struct {
	Tenant       string
	Budget, Most corev1.ResourceList
}

// Hit is one way in which a change bears on what runs.
type Hit struct{ Namespace, Code, Message string }

// Find returns the hits.
func Find(ctx context.Context, api client.Reader, changes []Change, cluster Cluster) ([]Hit, error) {
	contents, err := read(ctx, api, changes)
	if err != nil {
		return nil, err
	}
	pooled := map[string]corev1.ResourceList{}
	for _, change := range changes {
		if change.Pool != nil {
			pooled[change.Pool.Tenant] = quotamath.Add(pooled[change.Pool.Tenant], contents[change.After.Name].used)
		}
	}
	for i, change := range changes {
		if change.Pool != nil {
			changes[i].Hard = amounts.Overlaid(change.Hard, change.Pool.roomBeside(quotamath.Subtract(pooled[change.Pool.Tenant], contents[change.After.Name].used)))
		}
	}
	hits := slices.Concat(parallel.Map(changes, func(change Change) ([]Hit, bool) {
		return change.hits(contents[change.After.Name], cluster), true
	})...)
	more, err := findByBaseline(ctx, api, changes)
	return append(hits, more...), err
}

// judge says why admission refuses an object in a namespace, and is empty if it does not.
type judge func(object running) string

func (c Change) hits(in *content, cluster Cluster) (hits []Hit) {
	if over := c.overuse(in); over != nil {
		hits = append(hits, Hit{c.After.Name, QuotaBelowUse, "the quota is below what is in use: " + strings.Join(over, ", ") +
			". What runs goes on, but nothing that counts is admitted, not even a pod's replacement, until the use has fallen"})
	}
	for _, guardrail := range []struct {
		name          string
		before, after judge
	}{
		{"the quota and limitRange refuse", byLimits(in.hard, in.limits), byLimits(c.Hard, c.Limits)},
		{"Pod Security refuses", byPodSecurity(c.Before), byPodSecurity(c.After)},
		{"policy refuses", byPolicy(c.Before, cluster), byPolicy(c.After, cluster)},
	} {
		var refused []string
		named := map[string]bool{}
		for _, object := range in.objects {
			if named[object.name] {
				continue
			}
			if why := guardrail.after(object); why != "" && why != guardrail.before(object) {
				named[object.name], refused = true, append(refused, object.name+" ("+why+")")
			}
		}
		if slices.Sort(refused); len(refused) > mostNamed {
			refused = append(refused[:mostNamed], fmt.Sprintf("and %d more", len(refused)-mostNamed))
		}
		if refused != nil {
			hits = append(hits, Hit{c.After.Name, WorkloadsRefused, guardrail.name + " what is there now: " + strings.Join(refused, ", ") + stillWorks})
		}
	}
	return hits
}
