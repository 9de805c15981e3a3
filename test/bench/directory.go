package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/directory"
	"github.com/zoperator/zoperator/test/harness"
)

const (
	seeker, seekersTenants = "seeker", 3
	slowestSearch          = 500 * time.Millisecond
)

// runDirectory times how a member finds its namespaces, among tenants that all have members and so are all in the directory.
func runDirectory(ctx context.Context, runs int) (missed error) {
	if _, err := harness.Program(ctx, "zoperator"); err != nil {
		return err
	}
	for _, size := range []int{fewViewed, manyViewed} {
		fmt.Printf("\nA member of %d among %d tenants, %d cores\n", seekersTenants, size, runtime.NumCPU())
		withMembers := func(i int) *v1alpha1.UserConfig {
			config := tenant(i)
			config.Spec.Members = []v1alpha1.Member{{Kind: "Group", Name: config.Name, Role: v1alpha1.RoleDeveloper}}
			if i < seekersTenants {
				config.Spec.Namespaces = team(i).Spec.Namespaces
				config.Spec.Members = append(config.Spec.Members, v1alpha1.Member{Kind: "User", Name: seeker, Role: v1alpha1.RoleViewer})
			}
			return config
		}
		missed = errors.Join(missed, withCluster(ctx, func(cluster *harness.Cluster) error {
			f := &fleet{Cluster: cluster, size: size}
			onboarded, err := f.onboard(ctx, withMembers)
			if err != nil {
				return err
			}
			row("making them", "%s; peak %.0f MiB, %.2f writes for a tenant", onboarded.timing, onboarded.peakMiB, onboarded.writes)
			var wanted []string
			for i := range seekersTenants {
				wanted = append(wanted, withMembers(i).DeclaredNamespaces()...)
			}
			return errors.Join(
				timeSearch("one request", runs, wanted, func() (string, error) { return f.review(ctx) }),
				timeSearch("zoperator status", runs, wanted, func() (string, error) { return f.asSeeker(ctx, "status") }),
				timeSearch("zoperator kubeconfig", runs, wanted, func() (string, error) { return f.asSeeker(ctx, "kubeconfig") }),
			)
		}))
	}
	return missed
}

func timeSearch(way string, runs int, wanted []string, search func() (string, error)) error {
	var times []float64
	for range runs {
		start := time.Now()
		found, err := search()
		if times = append(times, time.Since(start).Seconds()); err != nil {
			return fmt.Errorf("%s: %w: %s", way, err, found)
		}
		for _, namespace := range wanted {
			if !strings.Contains(found, namespace) {
				return fmt.Errorf("%s lacks %s", way, namespace)
			}
		}
	}
	row(way, "%.0f ms for %d namespaces, at worst %.0f", 1000*quantile(times, 0.5), len(wanted), 1000*quantile(times, 1))
	if quantile(times, 1) > slowestSearch.Seconds() {
		return fmt.Errorf("%s takes over %s", way, slowestSearch)
	}
	return nil
}

func (f *fleet) review(ctx context.Context) (string, error) {
	user, err := f.As(seeker)
	if err != nil {
		return "", err
	}
	review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: v1alpha1.DirectoryNamespace}}
	err = user.Create(ctx, review)
	return fmt.Sprint(directory.Read(review.Status.ResourceRules)), err
}

func (f *fleet) asSeeker(ctx context.Context, command string) (string, error) {
	out, _, err := f.zoperator(ctx, command+" --as "+seeker)
	return out, err
}
